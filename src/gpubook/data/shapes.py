"""Turn one record, in any of the shapes that chat data comes in, into a conversation.

Problems are raised as ValueError, and the caller adds the file and the line.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from gpubook.data.messages import Conversation, Message, message


def _meanings(**spellings: str) -> dict[str, str]:
    return {word: meaning for meaning, words in spellings.items() for word in words.split()}


FIELDS = _meanings(
    turns="messages conversations conversation",
    question="question questions prompt instruction query user human q",
    input="input",
    answer="answer answers response output completion reply assistant a",
    system="system systemprompt",
    history="history",
)
TURN_FIELDS = _meanings(role="role from speaker", content="content value text", weight="weight", calls="toolcalls")
ROLES = _meanings(user="user human", assistant="assistant gpt chatgpt bot model ai", system="system developer")
SURROGATE = re.compile("[\ud800-\udfff]")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A key or a column name without its case, spaces and punctuation. "Q#" numbers the questions, so # stays."""
    return re.sub(r"[^\w#]|_", "", name).casefold()


def is_header(names: Iterable[str]) -> bool:
    found = {FIELDS.get(plain(name)) for name in names}
    return "answer" in found and bool(found & {"question", "input"})


def to_conversation(record: Any, unused: dict[str, str]) -> Conversation:
    """Fields that play no part are added to `unused`, each with a sample of its values."""
    if not isinstance(record, dict | list):
        raise ValueError(f"expected a conversation, found {str(record)[:40]!r}")
    fields = _fields(record, FIELDS, unused) if isinstance(record, dict) else {"turns": record}
    if "turns" in fields:
        if "answer" in fields:
            raise ValueError("it has both a list of messages and an answer; keep one")
        if not isinstance(fields["turns"], list):
            raise ValueError("its messages are not a list")
        turns = [_turn(turn, number, unused) for number, turn in enumerate(fields["turns"], 1)]
    elif is_header(record):
        turns = _question_and_answer(fields)
    else:
        keys = ", ".join(record)[:100] or "none"
        raise ValueError(f"it needs messages, conversations, or a question and an answer; its keys are {keys}")
    if "system" in fields and not (turns and turns[0]["role"] == "system"):
        turns.insert(0, message("system", _text(fields["system"], "the system prompt")))
    roles = [turn["role"] for turn in turns]
    if "user" not in roles or "assistant" not in roles[roles.index("user") :]:
        raise ValueError("it has no question that is followed by an answer")
    return [turn for turn in turns if turn["content"]]


def _fields(record: dict[str, Any], meanings: dict[str, str], unused: dict[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in record.items():
        meaning = meanings.get(plain(key))
        if meaning is None:
            unused[key] = unused.get(key) or str(value)[:30]
        elif not (value is None or (isinstance(value, str) and not value.strip())):
            if meaning in fields:
                both = " and ".join(repr(name) for name in record if meanings.get(plain(name)) == meaning)
                raise ValueError(f"{both} could each be the {meaning}; rename or remove one")
            fields[meaning] = value
    return fields


def _question_and_answer(fields: dict[str, Any]) -> Conversation:
    history = fields.get("history", [])
    if not isinstance(history, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in history):
        raise ValueError("its history is not a list of [question, answer] pairs")
    asked = "\n\n".join(_text(fields[key], "the question") for key in ("question", "input") if key in fields)
    turns = []
    for question, answer in [*history, (asked, fields.get("answer"))]:
        turns += [message("user", _text(question, "the question")), message("assistant", _text(answer, "the answer"))]
    return turns


def _turn(turn: Any, number: int, unused: dict[str, str]) -> Message:
    fields = _fields(turn, TURN_FIELDS, unused) if isinstance(turn, dict) else {}
    if "role" not in fields:
        raise ValueError(f"message {number} has no role")
    role = ROLES.get(plain(str(fields["role"])))
    if role is None:
        raise ValueError(f"message {number} has the role {fields['role']!r}; the roles are system, user and assistant")
    if fields.get("calls") or str(fields.get("weight")) in ("0", "0.0"):
        raise ValueError(f"message {number} has tool calls or a weight of 0, which cannot be trained on here")
    if role == "system" and "content" not in fields:
        return message(role, "")
    return message(role, _text(fields.get("content"), f"message {number}"))


def _text(value: Any, what: str) -> str:
    if isinstance(value, list) and all(isinstance(part, dict) for part in value):
        parts = [_fields(part, TURN_FIELDS, {}).get("content") for part in value]
        value = "\n".join(map(str, parts)) if all(isinstance(part, str) for part in parts) else value
    if value is not None and (isinstance(value, bool) or not isinstance(value, str | int | float)):
        raise ValueError(f"{what} is not text")
    text = "" if value is None else str(value).replace("\r\n", "\n").replace("\r", "\n").strip()
    if not text:
        raise ValueError(f"{what} is empty; fill it in, or remove it")
    if SURROGATE.search(text):
        raise ValueError(f"{what} holds half of a character (a lone surrogate)")
    return unicodedata.normalize("NFC", text)
