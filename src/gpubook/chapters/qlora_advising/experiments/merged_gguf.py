"""Export the merged model as a GGUF file, and see whether llama.cpp answers with it as transformers does."""

import shutil
from pathlib import Path

import torch

from gpubook.chapters.qlora_advising.dataset import load_dataset
from gpubook.chapters.qlora_advising.encoding import prompt_ids, stop_ids
from gpubook.chapters.qlora_advising.generation import answer_all
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.data.messages import main_exchange
from gpubook.errors import BadInput
from gpubook.files import replacing, write_text
from gpubook.models.pretrained import load_model, load_tokenizer, longest_input
from gpubook.quantized.gguf_files import write_gguf
from gpubook.quantized.llama_cpp import llama_cpp
from gpubook.quantized.llama_server import complete_all
from gpubook.quantized.programs import is_installed

FILE, REFUSAL = "gguf/model.gguf", "refusal.txt"
QUESTIONS, COMPARED_TOKENS = 8, 32


def merged_gguf(settings: Settings, device: torch.device, work: Path, merged: Path) -> Samples:
    folder, file = str(merged / "model"), work / FILE
    tokenizer, model = load_tokenizer(folder), load_model(folder, device, four_bit=False)
    stops = stop_ids(tokenizer)
    try:
        write_gguf(model, tokenizer, file, stops)
    except BadInput as error:  # The adapter and the merged model are good all the same.
        write_text(work / REFUSAL, str(error))
        return {}
    if not is_installed():
        return {"file_bytes": series(file.stat().st_size, "bytes")}
    questions = [main_exchange(turns)[:-1] for turns in load_dataset(settings, settings.seed).held_out[:QUESTIONS]]
    prompts = [prompt_ids(tokenizer, question)[-(longest_input(model) - COMPARED_TOKENS) :] for question in questions]
    with llama_cpp(device) as tools:
        tools.file("F16").symlink_to(file)
        if settings.gguf_type != "F16":
            tools.quantize("F16", settings.gguf_type)
            with replacing(file) as scratch:
                shutil.copyfile(tools.file(settings.gguf_type), scratch)
        rows = complete_all(tools, settings.gguf_type, prompts, COMPARED_TOKENS)
    said = [tokenizer.decode([token for token in row if token not in stops]).strip() for row in rows]
    expected = [answer.text for answer in answer_all(model, tokenizer, questions, COMPARED_TOKENS)]
    same = [ours == theirs for ours, theirs in zip(said, expected, strict=True)]
    return {"file_bytes": series(file.stat().st_size, "bytes"), "same_answer": series(same, "same", "question")}
