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
