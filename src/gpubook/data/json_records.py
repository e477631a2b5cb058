"""The records of a JSON or JSON Lines file, each with its place. One walk reads both, whatever the file is called."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gpubook.data.shapes import FIELDS, TURN_FIELDS, is_header, plain
from gpubook.errors import BadInput

SPACE = re.compile(r"\s*")


def json_records(text: str, name: str, remarks: list[str]) -> Iterator[tuple[str, Any]]:
    walk = _Walk(text, name)
    while walk.peek():
        if walk.peek() == "[":
            items = list(walk.elements())
            # A bare list of messages is one conversation.
            yield from [(items[0][0], [item for _, item in items])] if items and _is_turn(items[0][1]) else items
            continue
        place, value = walk.value()
        if (key := _wrapper_key(value, f"{name}, {place}")) is None:
            yield place, value
        else:
            remarks.append(f"The conversations were read from the list {key!r}.")
            yield from ((f"{place}, item {number} of {key!r}", item) for number, item in enumerate(value[key], 1))


def _is_turn(value: Any) -> bool:
    known = {TURN_FIELDS.get(plain(key)) for key in value} if isinstance(value, dict) else set()
    return {"role", "content"} <= known and not is_header(value)


def _wrapper_key(value: Any, where: str) -> str | None:
    """For an object that only wraps the records, such as {"data": [...]}, the key of their list."""
    if not isinstance(value, dict) or is_header(value):
        return None
    lists = [key for key, items in value.items() if isinstance(items, list) and items and _is_record(items[0])]
    if len(lists) > 1:
        raise BadInput(f"{where}: the lists {lists[0]!r} and {lists[1]!r} both hold conversations; keep one a file")
    return lists[0] if lists else None


def _is_record(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and _is_turn(value[0])
    return isinstance(value, dict) and (is_header(value) or any(FIELDS.get(plain(key)) == "turns" for key in value))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content:
            raise ValueError(f"the key {key!r} appears twice in one object")
        content[key] = value
    return content


class _Walk:
    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name
        self.position, self.line, self.counted = 0, 1, 0
        # Numbers stay as they were typed, so that an answer of 1.50 keeps its zero. NaN is how pandas writes a gap.
        self.decoder = json.JSONDecoder(
            object_pairs_hook=_without_repeats, parse_int=str, parse_float=str, parse_constant=lambda _: None
        )

    def peek(self) -> str:
        self.position = SPACE.match(self.text, self.position).end()  # type: ignore[union-attr]
        return self.text[self.position : self.position + 1]

    def place(self) -> str:
        self.peek()
        self.line += self.text.count("\n", self.counted, self.position)
        self.counted = self.position
        return f"line {self.line}"

    def value(self) -> tuple[str, Any]:
        place = self.place()
        try:
            value, self.position = self.decoder.raw_decode(self.text, self.position)
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            raise BadInput(f"{self.name}, {place}: the record that starts here is not valid JSON: {cause}") from None
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{self.name}, {place}: {error}") from None
        return place, value

    def elements(self) -> Iterator[tuple[str, Any]]:
        self.position += 1
        while self.peek() != "]":
            yield self.value()
            if self.peek() == ",":
                self.position += 1
            elif self.peek() != "]":
                raise BadInput(f"{self.name}, {self.place()}: not valid JSON: expected a comma or the end of the list")
        self.position += 1
