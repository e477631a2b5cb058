"""llama-bench results that others have published. published.csv has a few, each with its source."""

import csv
import io
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

from gpubook.chapters.quantization.formats import canonical
from gpubook.chapters.quantization.predictor.devices import Device, find_device
from gpubook.chapters.quantization.predictor.shapes import KNOWN
from gpubook.data.text import decode
from gpubook.errors import BadInput, unknown

BUILT_IN = Path(__file__).with_suffix(".csv")
NUMBERS = ("n_devices", "prompt_tokens", "prompt_tok_s", "generation_tokens", "generation_tok_s")
COLUMNS = ("device", "model", "type", *NUMBERS)
UNNAMED, LARGEST_FILE = "not stated", 10**7


@dataclass(frozen=True)
class Row:
    device: Device
    model: str
    format: str
    prompt: int
    prefill_rate: float
    generated: int
    decode_rate: float


def read_rows(file: Path = BUILT_IN) -> list[Row]:
    """Rows whose device is "not stated" are left out, since nothing can be predicted for them."""
    if file.stat().st_size > LARGEST_FILE:
        raise BadInput(f"{file.name}: a table of results may be at most {LARGEST_FILE // 10**6} MB")
    text = decode(file.read_bytes(), file.name, [])
    for skipped, line in enumerate(lines := text.split("\n")):
        if heading := re.search(r"(?i)generation_tok_s", line) and re.search(r"[,;\t]", line):
            reader = csv.reader(io.StringIO("\n".join(lines[skipped:])), delimiter=heading[0], skipinitialspace=True)
            break
    else:
        raise BadInput(f"{file.name}: no header with the columns {', '.join(COLUMNS)}")
    rows, header = [], [name.strip().lower() for name in next(reader)]
    try:
        if missing := [name for name in COLUMNS if header.count(name) != 1]:
            raise BadInput(f"it needs one column named {missing[0]}")
        for cells in (list(map(str.strip, cells)) for cells in reader if "".join(cells).strip()):
            if any(cells[len(header) :]):
                raise BadInput("it has more cells than the header")
            if (found := dict(zip(header, cells + [""] * len(header), strict=False)))["device"].lower() != UNNAMED:
                rows.append(_row(found))
    except (BadInput, csv.Error) as error:
        raise BadInput(f"{file.name}, line {skipped + reader.line_num}: {error}") from None
    if not rows:
        raise BadInput(f"{file.name}: it has no rows")
    return rows


def _row(cells: dict[str, str]) -> Row:
    count, prompt, prefill, generated, decoding = (_positive(cells[name], name) for name in NUMBERS)
    if cells["model"] not in KNOWN:
        raise unknown("model", cells["model"], KNOWN)
    device = replace(find_device(cells["device"]), count=math.ceil(count))
    return Row(device, cells["model"], canonical(cells["type"]), int(prompt), prefill, int(generated), decoding)


def _positive(cell: str, name: str) -> float:
    if not re.fullmatch(r"\d+(\.\d*)?", cell) or not float(cell):
        raise BadInput(f"{name} must be a number above 0, written like 1234.5, and is {cell!r}")
    return float(cell)
