import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, DynamicCache

from gpubook.chapters.quantization import predict
from gpubook.chapters.quantization.experiments import predictor as experiment
from gpubook.chapters.quantization.experiments.large_model import q4_k_m
from gpubook.chapters.quantization.generated_gguf import write_generated
from gpubook.chapters.quantization.predictor.devices import GIB, find_device
from gpubook.chapters.quantization.predictor.prediction import needed_bytes
from gpubook.chapters.quantization.predictor.published import BUILT_IN, read_rows
from gpubook.chapters.quantization.predictor.shapes import KNOWN, Shape, shape_of
from gpubook.chapters.quantization.predictor.speeds import Speeds, calibrated, family, fitted
from gpubook.chapters.quantization.predictor.work import type_bits, work_of
from gpubook.errors import BadInput
from gpubook.quantized.gguf_files import stored_matrices


@pytest.mark.parametrize("name", ["llama", "mistral", "qwen2", "qwen3", "gemma", "gemma2", "phi3", "gpt2"])
def test_a_shape_counts_the_weights_that_transformers_makes(name):
    config = AutoConfig.for_model(
        name, num_hidden_layers=2, **({"layer_types": ["full_attention"] * 2} if name == "gemma2" else {})
    )
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config)
    model.tie_weights()
    made = sum(w.numel() for key, w in model.named_parameters() if w.ndim == 2 and "wpe" not in key)
    shape = shape_of(config)
    assert shape.block_weights + shape.head_weights * (1 if shape.tied else 2) == made


def test_the_cache_is_as_large_as_transformers_makes_it(tiny_model):
    model = AutoModelForCausalLM.from_pretrained(tiny_model, dtype=torch.float16)
    output = model(torch.ones(1, 9, dtype=torch.long), use_cache=True)
    cache = next(part for part in output.values() if isinstance(part, DynamicCache))
    assert shape_of(tiny_model).cache_bytes(9) == sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)


@pytest.mark.parametrize(
    ("model", "preset", "gib"),
    [
        ("Llama-3-70B", "Q4_K_M", 39.59),
        ("Llama-3-70B", "F16", 131.42),
        ("Llama-2-7B", "Q4_0", 3.56),
        ("Llama-2-7B", "F16", 12.55),
    ],
)
def test_sizes_agree_with_files_that_they_were_not_derived_from(model, preset, gib):
    assert work_of(KNOWN[model], preset).file_bytes / GIB == pytest.approx(gib, rel=0.01)


def test_a_generated_file_has_its_shape_and_the_size_of_the_real_preset(tmp_path):
    shape = Shape(2, 1024, 3584, 8, 2, 128, 512)
    write_generated(tmp_path / "a.gguf", shape, q4_k_m)
    assert shape_of(tmp_path / "a.gguf") == shape
    size = sum(matrix.bytes for matrix in stored_matrices(tmp_path / "a.gguf").values())
    assert size == pytest.approx(work_of(shape, "Q4_K_M").file_bytes, rel=0.005)


@pytest.mark.parametrize(
    ("model", "preset", "context", "device", "fits"),
    [
        # The first five are as Xiongjie Dai found them.
        ("Llama-3-70B", "Q4_K_M", 8192, "M1 Max 64GB", True),
        ("Llama-3-70B", "Q4_K_M", 8192, "2x RTX 3090", True),
        ("Llama-3-70B", "Q4_K_M", 512, "RTX 4090", False),
        ("Llama-3-8B", "Q4_K_M", 8192, "M1 8GB", False),
        ("Llama-3-70B", "F16", 8192, "M2 Ultra", True),
        ("Llama-3-70B", "Q4_K_M", 512, "M3 Max 48GB", False),  # It would, if Metal could use all of the memory.
        ("Llama-3-8B", "Q4_K_M", 131072, "T4", False),  # It would, but for the cache.
    ],
)
def test_what_fits(model, preset, context, device, fits):
    answer = predict(model, preset, context, device)
    assert (answer.fits, answer.decode_rate is not None) == (fits, fits)


def test_every_published_run_fits_and_a_size_of_memory_picks_its_variant():
    assert all(
        needed_bytes(work_of(KNOWN[row.model], row.format), 512, row.device) < row.device.usable_bytes
        for row in read_rows()
    )
    assert [find_device(name).gb_per_s for name in ("M3 Max 36GB", "M3 Max 48GB", "A100 PCIe 40GB")] == [300, 400, 1555]


def test_answers_move_the_right_way_and_carry_their_cautions():
    short, long, wide = (
        predict("llama-3-8b", *case, "m2 max") for case in (("q4_k_m", 256), ("Q4_K_M", 32768), ("F16", 256))
    )
    assert short.decode_rate > long.decode_rate
    assert short.prefill_rate > long.prefill_rate
    assert short.usd_per_million_tokens == pytest.approx(3400 / (3 * 365 * 86400 * short.decode_rate) * 1e6)
    assert (wide.decode_rate < short.decode_rate, short.notes, len(long.notes)) == (True, (), 1)
    assert "unvalidated" in predict("Llama-3-8B", "mlx-4", 256, "M4").notes[0]
    assert "No published result" in predict("Llama-3-8B", "IQ2_XXS", 256, "M4").notes[0]


def test_the_fit_recovers_constants_that_made_the_rows():
    def truth(device):
        cost = {"float": 0, "plain": 3, "k": 7}
        return Speeds(1.2e-9 / device.gb_per_s, 5e-5, lambda kind: cost[family(kind)] / 1e12 / device.fp32_tflops, None)

    rows = [
        replace(
            row,
            decode_rate=1 / truth(row.device).decode_seconds(work_of(KNOWN[row.model], row.format), row.generated // 2),
        )
        for row in read_rows()
    ]
    device, work = find_device("M3 Ultra"), work_of(KNOWN["Llama-3-405B"], "Q5_0")
    assert fitted(device, rows).decode_seconds(work, 9) == pytest.approx(truth(device).decode_seconds(work, 9))


def test_a_calibration_gives_back_its_own_run():
    seconds = {"F16": 2e-10, "Q4_0": 9e-11, "Q4_K": 8e-11, "IQ2_XXS": 3e-10}
    speeds = calibrated(seconds, seconds)
    for kind, taken in seconds.items():
        assert type_bits(kind) / 8 * speeds.byte + speeds.unpacking(kind) == pytest.approx(taken)
    assert speeds.unpacking("IQ1_S") == speeds.unpacking("IQ2_XXS")


def test_a_left_out_chip_has_no_say_in_its_own_prediction(tmp_path, monkeypatch):
    def predicted(rows):
        monkeypatch.setattr(experiment, "read_rows", lambda *_: rows)
        errors = experiment.predictor(SimpleNamespace(public_rows=""), None, tmp_path)["decode_error"].array
        return (1 + errors / 100) * [row.decode_rate for row in rows]

    rows = read_rows()
    own = np.array([row.device.name == "M1 Max" for row in rows])
    before = predicted(rows)
    after = predicted(
        [replace(row, decode_rate=row.decode_rate * (1 + mine)) for row, mine in zip(rows, own, strict=True)]
    )
    np.testing.assert_allclose(after[own], before[own])
    assert not np.allclose(after[~own], before[~own])


def test_a_table_of_results_reads_as_people_save_it_or_names_its_fault(tmp_path):
    text, file = BUILT_IN.read_text(encoding="utf-8"), tmp_path / "rows.csv"
    file.write_text(
        "My results\n\n" + text.replace(",", ";").upper().replace("LLAMA", "Llama"), encoding="utf-16", newline="\r\n"
    )
    assert read_rows(file) == read_rows()
    for old, new, cause in (
        ("599.53", "fast", "line 2: prompt_tok_s must be a number"),
        ("M1 Max", "M9 Max", "line 2: unknown device"),
        (",type,", ",kind,", "one column named type"),
    ):
        file.write_text(text.replace(old, new), encoding="utf-8")
        with pytest.raises(BadInput, match=cause):
            read_rows(file)


def test_bad_questions_name_their_cause(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "mixtral"}), encoding="utf-8")
    for question, cause in (
        (("Llama-3-8B", "Q4_KM", 1, "M1"), "the nearest is 'Q4_K_M'"),
        (("Llama-3-8B", "bnb-nf4", 1, "M1"), "not bnb-nf4"),
        (("Llama-3-8B", "F16", 0, "M1"), "context must be"),
        (("Llama-3-8B", "F16", 1, "RTX 409"), "the nearest is 'RTX 4090'"),
        ((tmp_path, "F16", 1, "M1"), "architecture 'mixtral'"),
        (({"model_type": "llama"}, "F16", 1, "M1"), "has no 'hidden_size'"),
    ):
        with pytest.raises(BadInput, match=cause):
            predict(*question)
