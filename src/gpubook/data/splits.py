"""Hold conversations out of training, so that no question is on both sides."""

import random
import re
import unicodedata
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from gpubook.data.messages import Conversation, main_exchange
from gpubook.errors import BadInput

Key = tuple[str, ...]


def split(
    conversations: Sequence[Conversation], at_most: int, seed: int
) -> tuple[list[Conversation], list[Conversation]]:
    """Training and held-out conversations. Duplicates move as one group, and up to a fifth of all are held out."""
    groups = DisjointSet(range(len(conversations)))
    testing = {key: index for index, conversation in enumerate(conversations) for key in _tested(conversation)}
    for index, conversation in enumerate(conversations):
        for key in _taught(conversation) & testing.keys():
            groups.merge(index, testing[key])
    ordered = sorted(sorted(members) for members in groups.subsets())
    if len(ordered) < 2:
        raise BadInput("the data needs at least two different questions: one to train on, and one to test with")
    random.Random(seed).shuffle(ordered)
    held: list[int] = []
    chosen = 0
    for members in ordered:
        if chosen < at_most and len(held) + len(members) <= len(conversations) // 5:
            held += members
            chosen += 1
    held = held or min(ordered, key=len)
    held_out = set(held)
    training = [conversation for index, conversation in enumerate(conversations) if index not in held_out]
    return training, [conversations[index] for index in held]


def without_overlap(training: Sequence[Conversation], tests: Sequence[Conversation]) -> list[Conversation]:
    tested = {key for conversation in tests for key in _tested(conversation)}
    return [conversation for conversation in training if tested.isdisjoint(_taught(conversation))]


def distinct(conversations: Sequence[Conversation]) -> list[Conversation]:
    """One for each tested question, because a repeat would narrow an interval without adding evidence."""
    first: dict[Key, Conversation] = {}
    for conversation in conversations:
        first.setdefault(_questions(main_exchange(conversation))[-2:], conversation)
    return list(first.values())


def _tested(conversation: Conversation) -> set[Key]:
    """What no training conversation may hold, if this one is to be a test.

    A follow-up such as "Tell me more" is the same question only after the same one, or with the same answer.
    """
    main = main_exchange(conversation)
    asked = _questions(main)
    return {_questions(conversation), asked[-2:], ("", asked[-1], _normal(main[-1]["content"]))}


def _taught(conversation: Conversation) -> set[Key]:
    keys, before, latest = {_questions(conversation)}, "", ""
    for turn in conversation:
        text = _normal(turn["content"])
        if turn["role"] == "user":
            before, latest = latest, text
            keys |= {(latest,), (before, latest)}
        elif turn["role"] == "assistant":
            keys.add(("", latest, text))
    return keys


def _questions(conversation: Conversation) -> Key:
    return tuple(_normal(turn["content"]) for turn in conversation if turn["role"] == "user")


def _normal(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub(r"[.,;:!?¿¡'\"\u2018\u2019\u201c\u201d()\u3002-]", "", folded).split())
