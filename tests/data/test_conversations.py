import csv
import datetime
import io
import json
import sys
from types import SimpleNamespace

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpubook.data import conversations
from gpubook.data.conversations import read_conversations
from gpubook.data.messages import exchange, message
from gpubook.errors import BadInput

PAIRS = [("Is the café open?", "NA"), ('Room, "B"; or C?', "007"), ("Steps?", "1. Apply\n\n2. Pay €5")]
CLEAN = [exchange(*pair) for pair in PAIRS]


@pytest.fixture
def read(tmp_path):
    def read(content, name="faq.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_conversations(str(tmp_path / name))

    return read


def delimited(rows, delimiter=",", newline="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue().replace("\n", newline)


def workbook(*sheets, formats=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for row, number_format in enumerate(formats, 2):
        sheet.cell(row, 2).number_format = number_format
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_messy_table_reads_like_a_clean_one(read, encoding, delimiter, newline):
    rows = [["Our FAQ, 2026; draft"], [], [" QUESTION ", "Answer:", ""], PAIRS[0], ["", ""], [], *PAIRS[1:]]
    reading = read(delimited(rows, delimiter, newline).encode(encoding))
    assert reading.conversations == CLEAN
    assert any("line 3 was taken for a title" in remark for remark in reading.remarks)


SHAPES = {
    "openai": lambda q, a: {"messages": exchange(q, a)},
    "parts": lambda q, a: {"messages": exchange([{"type": "text", "text": q}], a)},
    "sharegpt": lambda q, a: {"id": 1, "Conversations": [{"From": "Human", "VALUE": q}, {"from": "GPT", "value": a}]},
    "alpaca": lambda q, a: {"Instruction": q, "input": "", "Output": a},
    "bare": exchange,
}
LAYOUTS = {
    "array": lambda records: json.dumps(records, indent=2),
    "lines": lambda records: "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records),
    "fenced": lambda records: f"```json\n{json.dumps(records)}\n```\n",
    "wrapped": lambda records: json.dumps({"version": 2, "data": records}),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_json_shape_reads_the_same(read, shape, layout):
    text = LAYOUTS[layout]([SHAPES[shape](*pair) for pair in PAIRS])
    assert read(text.encode("utf-8-sig"), "faq.json").conversations == CLEAN


def test_alpacas_input_history_and_system_are_kept(read):
    text = '{"system": "Be brief", "history": [["a", "b"]], "instruction": "Add", "input": "1, 0.5", "output": 1.50}'
    expected = [message("system", "Be brief"), *exchange("a", "b"), *exchange("Add\n\n1, 0.5", "1.50")]
    assert read(text, "faq.jsonl").conversations == [expected]


texts = st.text(st.sampled_from("ab ,;\t\"\n|'\\é\u2028"), min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_survives_a_round_trip(tmp_path_factory, pairs, delimiter):
    path = tmp_path_factory.getbasetemp() / "round trip.csv"
    path.write_bytes(delimited([("question", "answer"), *pairs], delimiter).encode())
    assert read_conversations(str(path)).conversations == [exchange(*pair) for pair in pairs]


def test_a_title_like_a_header_is_no_conversation_and_a_spare_column_shows_its_text(read):
    assert read("Questions, Answers\nQuestion,Answer\nq,a\n").conversations == [exchange("q", "a")]
    assert "'topic' (such as '200 euros')" in read("question,answer,topic\nFee?,1,200 euros\n").remarks[0]


def test_unquoted_tsv_keeps_its_quotation_marks(read):
    assert read('question\tanswer\n"Gap year" means?\tA pause\n').conversations == [
        exchange('"Gap year" means?', "A pause")
    ]


def test_a_workbook_reads_every_sheet_that_has_the_columns(read):
    header = ["Topic", "Question", "Answer"]
    first, second = [["FAQ"], [], header, ["x", *PAIRS[0]], []], [header, *(["y", *pair] for pair in PAIRS[1:])]
    reading = read(workbook([["Read me"]], first, second), "faq.xlsx")
    assert reading.conversations == CLEAN
    assert len(reading.remarks) == 3


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (7, "000", "007"),
        (0, "General", "0"),
        (0.1 + 0.2, "General", "0.3"),
        (0.925, "0%", "93%"),
        (6.5, "0.00", "6.50"),
        (1200, '"$"#,##0', "$1,200"),
        (1200.5, "#,##0.00\\ [$€-407]", "1,200.50 €"),
        (True, "General", "TRUE"),
        (datetime.datetime(2026, 1, 15), "mm-dd-yy", "2026-01-15"),
        (datetime.datetime(2025, 3, 1), "mmmm yyyy", "March 2025"),
        (datetime.datetime(2025, 1, 15), "d-mmm", "15 January"),
    ],
)
def test_a_cell_reads_as_it_is_shown(read, value, number_format, shown):
    content = workbook([["question", "answer"], ["q", value]], formats=[number_format])
    assert read(content, "faq.xlsx").conversations == [exchange("q", shown)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'question,answer\n"a\nb",c\nd,\n', "line 4: the answer is empty"),
        ("a.csv", "question,answer\na,b, and c\n", "line 2: it has more cells"),
        ("a.csv", 'question,answer\na,"b\nc,d\n', "line 2: a quoted cell is not closed"),
        ("a.csv", "question,answer,Answer\na,b,c\n", "line 1: there are two columns"),
        ("a.csv", "question,answer,response\na,b,c\n", "line 2: 'answer' and 'response' could each"),
        ("a.csv", "frage,antwort\na,b\n", "line 1: no header"),
        ("a.csv", "question,answer\nФильм?,Жизнь\n".encode("cp1251"), "line 2: .*unknown encoding"),
        ("a.csv", "question,answer\né,é\n".encode() + "é,b\n".encode("cp1252"), "line 3: .*mixed"),
        ("a.csv", "question,answer\n", "no conversations"),
        ("a.jsonl", '{"q": "a", "a": "b"}\n{"q": "a", "a"\n', "line 2: .*not valid JSON"),
        ("a.json", '[{"q": "a", "a": "b"},\n{"q": "a", "a": null}]', "line 2: the answer is empty"),
        ("a.json", '[{"q": "a", "a": "b"}\n{"q": "a", "a": "b"}]', "line 2: .*expected a comma"),
        ("a.json", '{"q": "a", "a": "b", "a": "c"}', "line 1: the key 'a' appears twice"),
        ("a.json", '{"q": "a", "a": ["b", "c"]}', "line 1: the answer is not text"),
        ("a.json", '{"q": "a", "a": "\\ud83d"}', "line 1: .*surrogate"),
        ("a.json", json.dumps([[message("tool", "x")]]), "line 1: message 1 has the role 'tool'"),
        ("a.json", json.dumps({"messages": [message("user", "x")]}), "line 1: it has no question that is followed"),
        ("a.json", '{"train": [{"q": "a", "a": "b"}], "test": [{"q": "c", "a": "d"}]}', "both hold conversations"),
        ("a.xlsx", workbook([["question", "answer"], ["q", "#REF!"]]), "row 2: a cell shows the error"),
        ("a.xlsx", workbook([["question", "answer"], ["q", 1.5]], formats=["# ?/?"]), "row 2: .*type it as text"),
        ("a.xlsx", workbook([["question", "answer"]])[:900], "not a readable .xlsx"),
        ("a.xlsx", workbook([["question", "answer"], ["q", 1500]], formats=['#,##0,"k"']), "row 2: .*type it as text"),
        ("a.xlsx", workbook([["question", "answer"], ["=C1", "=D1"]]), "row 2: a formula has no saved value"),
        ("a.tsv", 'question\tanswer\na\t"Learn by doing\nb\tAbout 2"\n', "line 2: a quotation mark opens"),
        ("a.csv", "Q#,Question text,Answer\n1,a,b\n", "line 1: no header"),
        ("a.csv", "User,Student question,Answer\nbob,a,b\n", "line 1: it is unclear whether 'Student question'"),
        ("a.csv", "question,answer\na,b\nanswer,question\nc,d\n", "line 3: this looks like a second header"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "an old or password-protected Excel"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_what_is_broken_is_refused_with_file_line_and_cause(read, name, content, cause):
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        read(content, name)


def test_the_size_limit_is_stated(read, monkeypatch):
    monkeypatch.setattr(conversations, "LARGEST_FILE", 10**6)
    with pytest.raises(BadInput, match="at most 1 MB"):
        read(b" " * (10**6 + 1))


def test_a_hundred_thousand_conversations_are_read_to_the_last_line(read):
    text = "\n".join(json.dumps({"question": f"q{n}", "answer": "a"}) for n in range(100_000))
    with pytest.raises(BadInput, match="line 100001: "):
        read(text + "\n{}", "large.jsonl")


def test_a_hub_id_goes_through_datasets(monkeypatch):
    rows = {("owner/name", "test"): [SHAPES["sharegpt"](*pair) for pair in PAIRS]}
    monkeypatch.setitem(sys.modules, "datasets", SimpleNamespace(load_dataset=lambda name, split: rows[name, split]))
    assert read_conversations("owner/name", "test").conversations == CLEAN
