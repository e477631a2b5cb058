"""Hold conversations out of training, so that no question is on both sides."""

import random
import re
import unicodedata
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from gpubook.data.messages import Conversation, main_exchange
from gpubook.errors import BadInput


def split(
    conversations: Sequence[Conversation], at_most: int, seed: int
) -> tuple[list[Conversation], list[Conversation]]:
    """Training and held-out conversations. Up to a fifth are held out, with duplicates moving as one group."""
    groups = DisjointSet(range(len(conversations)))
    first_with: dict[str, int] = {}
    for index, conversation in enumerate(conversations):
        for key in _keys(conversation):
            groups.merge(index, first_with.setdefault(key, index))
    ordered = sorted(sorted(members) for members in groups.subsets())
    if len(ordered) < 2:
        raise BadInput("the data needs at least two different questions: one to train on, and one to test with")
    random.Random(seed).shuffle(ordered)
    held = [index for members in ordered[: max(1, min(at_most, len(ordered) // 5))] for index in members]
    held_out = set(held)
    training = [conversation for index, conversation in enumerate(conversations) if index not in held_out]
    return training, [conversations[index] for index in held]


def without_overlap(training: Sequence[Conversation], tests: Sequence[Conversation]) -> list[Conversation]:
    tested = {key for conversation in tests for key in _keys(conversation)}
    return [conversation for conversation in training if tested.isdisjoint(_keys(conversation))]


def distinct(conversations: Sequence[Conversation]) -> list[Conversation]:
    """One for each tested question, because a repeat would narrow an interval without adding evidence."""
    return list({_keys(conversation)[1]: conversation for conversation in reversed(conversations)}.values())[::-1]


def _keys(conversation: Conversation) -> tuple[str, str]:
    """Two conversations are duplicates if they ask all the same questions, or the same main one."""
    main = [turn for turn in main_exchange(conversation) if turn["role"] == "user"][-1]
    asked = " ".join(turn["content"] for turn in conversation if turn["role"] == "user")
    return _normal(asked), _normal(main["content"])


def _normal(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub(r"[.,;:!?¿¡'\"\u2018\u2019\u201c\u201d()\u3002-]", "", folded).split())
