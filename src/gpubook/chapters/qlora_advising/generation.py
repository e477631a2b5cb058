"""Greedy answers to many prompts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from tqdm import tqdm
from transformers import GenerationConfig

from gpubook.chapters.qlora_advising.encoding import prompt_ids, stop_ids
from gpubook.data.messages import Conversation
from gpubook.errors import BadInput
from gpubook.models.pretrained import longest_input

CACHED_TOKENS_AT_ONCE = 12_000


class Answer(NamedTuple):
    text: str
    hit_cap: bool


@torch.no_grad()
def answer_all(
    model: Any, tokenizer: Any, prompts: Sequence[Conversation], max_new_tokens: int, label: str = "answering"
) -> list[Answer]:
    model.eval()
    stops = stop_ids(tokenizer)
    greedy = GenerationConfig(
        max_new_tokens=max_new_tokens,
        do_sample=False,
        repetition_penalty=1.0,
        eos_token_id=stops,
        pad_token_id=tokenizer.pad_token_id,
    )
    room = longest_input(model) - max_new_tokens
    if room < 1:
        raise BadInput(f"max_new_tokens must be below this model's context of {longest_input(model)} tokens")
    # A prompt beyond the model's context loses its beginning, and keeps the question.
    encoded = [prompt_ids(tokenizer, prompt)[-room:] for prompt in prompts]
    size = max(1, CACHED_TOKENS_AT_ONCE // (max(map(len, encoded)) + max_new_tokens))
    answers = []
    for start in tqdm(range(0, len(encoded), size), desc=label, unit="batch", leave=False):
        batch = tokenizer.pad({"input_ids": encoded[start : start + size]}, return_tensors="pt").to(model.device)
        for row in model.generate(**batch, generation_config=greedy)[:, batch.input_ids.shape[1] :].tolist():
            end = next((index for index, token in enumerate(row) if token in stops), None)
            answers.append(Answer(tokenizer.decode(row[:end]).strip(), hit_cap=end is None))
    return answers
