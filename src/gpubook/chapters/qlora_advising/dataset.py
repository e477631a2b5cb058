"""The conversations of one run, generated or the reader's own, and what became of them as tokens."""

from dataclasses import dataclass, field
from typing import Any

from gpubook.chapters.qlora_advising import advising
from gpubook.chapters.qlora_advising.encoding import Example, encode
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.data import splits
from gpubook.data.conversations import read_conversations
from gpubook.data.messages import Conversation
from gpubook.errors import BadInput
from gpubook.runs.provenance import note_data


@dataclass(frozen=True)
class Dataset:
    """`facts` is what each held-out answer must state. Only generated questions have that."""

    training: list[Conversation]
    held_out: list[Conversation]
    facts: list[advising.Fact] = field(default_factory=list)
    overlapping: int = 0
    remarks: list[str] = field(default_factory=list)


def load_dataset(settings: Settings, seed: int) -> Dataset:
    remarks: list[str] = []

    def read(source: str, hub_split: str) -> list[Conversation]:
        reading = read_conversations(source, hub_split)
        remarks.extend(reading.remarks)
        return reading.conversations

    given = read(settings.data, "train") if settings.data else advising.training_dialogues(seed)
    training, facts, overlapping = given, [], 0
    if settings.eval_data:
        held_out = read(settings.eval_data, "test")
        training = splits.without_overlap(given, held_out)
        overlapping = len(given) - len(training)
        if not training:
            raise BadInput("every question in data is also in eval_data; leave eval_data empty to hold some out")
    elif settings.data:
        # One split for all seeds, so that they differ by training alone.
        training, held_out = splits.split(given, settings.test_questions, settings.seed)
        remarks.append(
            f"{len(held_out)} conversations were held out, and the adapter never saw them. If each states a fact of "
            "its own, no method can know them, and all will score low. To train on every row and test what was taught, "
            "give new wordings of your questions as eval_data."
        )
    else:
        asked = advising.questions(advising.TAUGHT, settings.test_questions, seed)
        facts, held_out = [fact for fact, _ in asked], [conversation for _, conversation in asked]
    tested = splits.distinct(held_out)[: settings.test_questions]
    if len(tested) < len(held_out):
        remarks.append(f"Of {len(held_out)} held-out conversations {len(tested)} are scored: no question twice, "
                       "and no more than test_questions.")  # fmt: skip
    note_data(f"{'given' if settings.data else 'generated'} conversations, seed {seed}", [training, tested])
    return Dataset(training, tested, facts, overlapping, remarks)


@dataclass(frozen=True)
class Encoded:
    """`emptied` counts those that were cut before their first answer token, and so teach nothing."""

    examples: list[Example]
    truncated: int
    emptied: int


def encode_all(tokenizer: Any, conversations: list[Conversation], length: int, *, answers_only: bool = True) -> Encoded:
    examples, truncated, emptied = [], 0, 0
    for conversation in conversations:
        whole = encode(tokenizer, conversation, answers_only=answers_only)
        kept = [example.cut(length) for example in whole if example.cut(length).labels]
        truncated += any(len(example.ids) > length for example in whole)
        emptied += not kept
        examples += kept
    if not examples:
        raise BadInput(f"max_length {length} cuts every conversation before its first answer; raise it")
    return Encoded(examples, truncated, emptied)
