"""A real model in llama.cpp's presets: what each file holds, what it changes, and how fast it runs."""

import json
from pathlib import Path

import torch
from tqdm import tqdm

from gpubook.chapters.quantization.predictor.shapes import is_gguf
from gpubook.chapters.quantization.quality import CORPUS_MEGABYTES, text_windows
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.data.corpus import split_text
from gpubook.files import write_text
from gpubook.measure.limits import bandwidth_probe
from gpubook.measure.peers import CPU
from gpubook.models.pretrained import load_config, load_model, load_tokenizer
from gpubook.quantized.gguf_files import bytes_a_token, require_convertible, stored_matrices, write_gguf
from gpubook.quantized.llama_cpp import llama_cpp
from gpubook.quantized.presets import PRESETS
from gpubook.quantized.programs import is_installed

LISTING = "tensors.json"


def gguf_formats(settings: Settings, device: torch.device, work: Path) -> Samples:
    presets = [name for name in settings.formats if name in PRESETS]
    if not is_installed() or not (presets or is_gguf(settings.model)):
        return {}
    calibration, held_out = split_text(settings.corpus, CORPUS_MEGABYTES)
    sizes = settings.windows, settings.window_tokens
    with llama_cpp(device) as tools:
        if is_gguf(settings.model):
            tools.file(source := "given").symlink_to(settings.model)
        else:
            tokenizer = load_tokenizer(settings.model)
            require_convertible(load_config(settings.model), tokenizer)
            text_windows(settings.model, settings.corpus, *sizes)  # It refuses too short a text, before the long part.
            write_gguf(
                load_model(settings.model, CPU, four_bit=False, dtype=torch.float16), tokenizer, tools.file("F16")
            )
            source = "F16"
        files = {source: stored_matrices(tools.file(source))}
        given_bits = 8 * sum(m.bytes for m in files[source].values()) / sum(m.weights for m in files[source].values())
        # More bits than the source has would only store its errors more exactly.
        presets = [
            name for name in presets if 16 * PRESETS[name].llama_8b_gib / PRESETS["F16"].llama_8b_gib < given_bits - 0.3
        ]
        presets = [name for name in presets if name != "F16"]
        tools.set_reference(source, held_out, *sizes)
        if presets:
            tools.learn_importance(source, calibration, *sizes)
        samples: Samples = {}
        for name in tqdm([source, *presets], "presets"):
            if name != source:
                tools.quantize(source, name)
                files[name] = stored_matrices(tools.file(name))
            arm, matrices = name.lower(), files[name].values()
            for measure, pair in tools.quality(name, settings.window_tokens).items():
                samples[f"{arm}_{measure}"] = series(pair, "", "mean_and_error")
            samples |= {
                f"{arm}_bits": series(8 * sum(m.bytes for m in matrices) / sum(m.weights for m in matrices), "bits"),
                f"{arm}_read": series(bytes_a_token(files[name]), "bytes"),
                f"{arm}_memory": series(tools.memory(name, settings.prompt_tokens), "bytes"),
            }
        rates = tools.rates(list(files), settings.prompt_tokens, settings.new_tokens, settings.repeats)
    write_text(
        work / LISTING, json.dumps({name: {k: m._asdict() for k, m in held.items()} for name, held in files.items()})
    )
    for name in files:
        samples[f"{name.lower()}_prefill"] = series(rates.prefill[name], "s", "round")
        samples[f"{name.lower()}_decode"] = series(rates.decode[name], "s", "round")
    used = device if rates.on_gpu else CPU
    return samples | {
        "on_gpu": series(rates.on_gpu, ""),
        "bandwidth": series(bandwidth_probe(used).best_rate(used), "bytes/s"),
    }
