"""The one shape that every conversation is read into."""

from typing import TypedDict


class Message(TypedDict):
    role: str
    content: str


Conversation = list[Message]


def message(role: str, content: str) -> Message:
    return {"role": role, "content": content}


def exchange(question: str, answer: str) -> Conversation:
    return [message("user", question), message("assistant", answer)]


def answer_positions(conversation: Conversation) -> list[int]:
    """Where the answers are. A greeting before any question is not one."""
    roles = [turn["role"] for turn in conversation]
    return [index for index in range(roles.index("user"), len(roles)) if roles[index] == "assistant"]


def main_exchange(conversation: Conversation) -> Conversation:
    """Up to the longest answer, which is the one worth testing: the first and the last are often courtesies."""
    longest = max(answer_positions(conversation), key=lambda index: len(conversation[index]["content"]))
    return conversation[: longest + 1]
