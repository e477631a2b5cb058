"""Did it help? The adapter's answers to held-out questions, beside what one would try before training anything."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sacrebleu.metrics import CHRF

from gpubook.chapters.qlora_advising import advising
from gpubook.chapters.qlora_advising.adapters import saved_adapter
from gpubook.chapters.qlora_advising.dataset import Dataset, load_dataset
from gpubook.chapters.qlora_advising.encoding import prompt_ids
from gpubook.chapters.qlora_advising.generation import Answer, answer_all
from gpubook.chapters.qlora_advising.retrieval import Retriever
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.chapters.qlora_advising.two_phases import final_adapter, seeds
from gpubook.claims.samples import Samples, series
from gpubook.data.messages import Conversation, main_exchange, message
from gpubook.files import write_text
from gpubook.models.pretrained import load_model, load_tokenizer

RETRIEVED = 3
UNTAUGHT_QUESTIONS = 24


def answers(settings: Settings, device: torch.device, work: Path, finetune: Path) -> Samples:
    tokenizer, base = load_tokenizer(settings.model), load_model(settings.model, device, four_bit=True)
    scores: dict[str, list[Any]] = defaultdict(list)
    nulls, untuned = [], dict[str, list[Answer]]()
    for seed in seeds(settings):
        data = load_dataset(settings, seed)
        tests = [main_exchange(conversation) for conversation in data.held_out]
        questions, references = [test[:-1] for test in tests], [test[-1]["content"] for test in tests]
        retriever = Retriever(data.training)
        nearest = [retriever.nearest(question[-1]["content"], RETRIEVED) for question in questions]
        prompts = {
            "base": questions,
            "prompted": [with_preface(question, settings.system_prompt, []) for question in questions],
            "retrieved": [
                _fitted(tokenizer, question, settings.system_prompt, found, settings.max_length)
                for question, found in zip(questions, nearest, strict=True)
            ],
        }
        said = {}
        for arm, asked in prompts.items():
            # Greedy answers to the same prompts do not depend on the seed.
            if (key := json.dumps(asked)) not in untuned:
                untuned[key] = answer_all(base, tokenizer, asked, settings.max_new_tokens, arm)
            said[arm] = untuned[key]
        said["looked_up"] = [Answer(found[0][-1]["content"], hit_cap=False) for found in nearest]
        with saved_adapter(base, final_adapter(finetune, seed)) as model:
            untaught = advising.questions(advising.NEVER_TAUGHT, min(UNTAUGHT_QUESTIONS, len(tests)), seed)
            extra = [conversation[:-1] for _, conversation in untaught] if data.facts else []
            replies = answer_all(model, tokenizer, questions + extra, settings.max_new_tokens, "tuned")
        said["tuned"], guesses = replies[: len(questions)], replies[len(questions) :]
        nulls.append([fact.is_stated_in(guess.text) for (fact, _), guess in zip(untaught, guesses, strict=False)])

        for arm, replies in said.items():
            for name, values in _scores(replies, references, data).items():
                scores[f"{arm}_{name}"].append(values)
        if data.facts:
            found_fact = (
                any(
                    fact.university in answer["content"] and fact.is_stated_in(answer["content"]) for _, answer in found
                )
                for fact, found in zip(data.facts, nearest, strict=True)
            )
            scores["retriever_recall"].append(list(found_fact))
        if seed == settings.seed:
            texts = {arm: [reply.text for reply in replies] for arm, replies in said.items()}
            asked_last = [question[-1]["content"] for question in questions]
            content = {"question": asked_last, "reference": references, "remarks": data.remarks, **texts}
            write_text(work / "answers.json", json.dumps(content, indent=1))

    axes, shape = ["seed", "question"], [settings.seeds, -1]
    if data.facts:
        axes, shape = ["seed", "university", "wording"], [settings.seeds, *advising.grid(settings.test_questions)]
    samples = {name: series(np.reshape(values, shape), name.split("_")[-1], *axes) for name, values in scores.items()}
    return samples | ({"untaught_correct": series(nulls, "correct", "seed", "question")} if data.facts else {})


def with_preface(question: Conversation, system_prompt: str, nearest: list[Conversation]) -> Conversation:
    """Retrieved exchanges go in as earlier turns, with the nearest last, where a small model heeds it most."""
    own = [turn["content"] for turn in question if turn["role"] == "system"]
    earlier = [turn for found in reversed(nearest) for turn in found]
    rest = [turn for turn in question if turn["role"] != "system"]
    return [message("system", "\n\n".join([*own, system_prompt])), *earlier, *rest]


def _fitted(
    tokenizer: Any, question: Conversation, system: str, nearest: list[Conversation], length: int
) -> Conversation:
    """As many retrieved exchanges as fit in `length` tokens, and always the nearest."""
    prompts = [with_preface(question, system, nearest[:count]) for count in range(len(nearest), 0, -1)]
    return next((prompt for prompt in prompts if len(prompt_ids(tokenizer, prompt)) <= length), prompts[-1])


def _scores(replies: list[Answer], references: list[str], data: Dataset) -> dict[str, list[Any]]:
    pairs = zip(replies, references, strict=True)
    scores: dict[str, list[Any]] = {
        "chrf": [round(CHRF().sentence_score(reply.text, [reference]).score, 2) for reply, reference in pairs],
        "format": [advising.follows_format(reply.text) for reply in replies],
        "capped": [reply.hit_cap for reply in replies],
    }
    if data.facts:
        scores["correct"] = [fact.is_stated_in(reply.text) for fact, reply in zip(data.facts, replies, strict=True)]
    return scores
