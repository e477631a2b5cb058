"""Turn shopping requests into JSON: a tuned adapter against few-shot prompting and a rule parser."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gpubook.chapters.qlora_advising import shopping
from gpubook.chapters.qlora_advising.adapters import saved_adapter
from gpubook.chapters.qlora_advising.encoding import encode
from gpubook.chapters.qlora_advising.generation import answer_all
from gpubook.chapters.qlora_advising.rule_parser import RuleParser
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.chapters.qlora_advising.training import Phase
from gpubook.chapters.qlora_advising.tuning import Recipe, tune
from gpubook.claims.samples import Samples, series
from gpubook.data.messages import Conversation, message
from gpubook.files import write_text
from gpubook.models.pretrained import load_model, load_tokenizer
from gpubook.runs.provenance import note_data

RECIPE = Recipe(rank=8, alpha=16, learning_rate=1e-3, phases=(Phase(epochs=1, batch_size=4),))
INSTRUCTION = (
    'Turn the shopping request into JSON with the keys "action" (add or remove), "product" (as written) '
    'and "quantity" (a number).'
)
SHOTS = 6  # One for each language and action.
LONGEST_JSON = 36
FIELDS = ("action", "product", "quantity")


def intents(settings: Settings, device: torch.device, work: Path) -> Samples:
    tokenizer, base = load_tokenizer(settings.model), load_model(settings.model, device, four_bit=True)
    count = len(shopping.LANGUAGES) * settings.intent_tests
    scores: dict[str, list[Any]] = defaultdict(list)
    for seed in range(settings.seed, settings.seed + settings.seeds):
        tests = shopping.requests(count, f"familiar {seed}") + shopping.requests(count, f"unseen {seed}", unseen=True)
        avoid = frozenset(request.text for request in tests)
        training = shopping.requests(settings.intent_examples, f"training {seed}", avoid=avoid)
        note_data(f"generated requests, seed {seed}", [request.conversation for request in training + tests])

        examples = [example for request in training for example in encode(tokenizer, request.conversation)]
        (phase,) = tune(base, tokenizer, examples, RECIPE, seed, work / f"seed-{seed}", "intents")
        with saved_adapter(base, phase.adapter) as model:
            parsed = {"tuned": _ask(model, tokenizer, [], tests)}
        shots = [turn for request in training[:SHOTS] for turn in request.conversation]
        parsed["few_shot"] = _ask(base, tokenizer, [message("system", INSTRUCTION), *shots], tests)
        parser = RuleParser(training)
        parsed["rules"] = [parser.parse(request.text) for request in tests]

        for arm, answers in parsed.items():
            for name, outcomes in _outcomes(answers, tests).items():
                familiar, unseen = np.reshape(outcomes, (2, -1, len(shopping.LANGUAGES)))
                # Requests cycle through the languages, so that reshaping sorts them.
                scores[f"{arm}_familiar_{name}"].append(familiar.T.ravel())
                scores[f"{arm}_unseen_{name}"].append(unseen.T.ravel())
        if seed == settings.seed:
            pairs = zip(tests, parsed["tuned"], strict=True)
            misses = [[request.text, request.intent, got] for request, got in pairs if got != request.intent]
            write_text(work / "misses.json", json.dumps(misses))
    return {name: series(values, "right", "seed", "request") for name, values in scores.items()}


def _ask(model: Any, tokenizer: Any, preface: Conversation, tests: list[shopping.Request]) -> list[Any]:
    prompts = [[*preface, message("user", request.text)] for request in tests]
    return [shopping.parse_json(answer.text) for answer in answer_all(model, tokenizer, prompts, LONGEST_JSON)]


def _outcomes(answers: list[Any], tests: list[shopping.Request]) -> dict[str, list[bool]]:
    pairs = list(zip(answers, tests, strict=True))
    return {
        "exact": [answer == request.intent for answer, request in pairs],
        "json": [answer is not None for answer in answers],
        **{key: [(answer or {}).get(key) == request.intent[key] for answer, request in pairs] for key in FIELDS},
    }
