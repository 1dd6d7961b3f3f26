import gzip
import tracemalloc

import pandas as pd
import pytest

from sbc_lab import InputError, LabWarning, read_documents
from sbc_lab.files import limits
from sbc_lab.text.read import stream_rows
from tests.text.files import write

TEXTS = ['José said "go", and\nleft.', "NA", "1984"]
FRAME = pd.DataFrame({"id": [7, 8, 9], "text": TEXTS})
CSV = FRAME.to_csv(index=False)
FORMS = {
    "a.csv": CSV,
    "excel.csv": FRAME.to_csv(sep=";").replace("\n", "\r\n").encode("cp1252"),
    "titled.csv": "Harbour log, 1902\n\n" + CSV.replace("text", " Text ") + ",\n",
    "alone.csv": FRAME[["text"]].to_csv(index=False),
    "a.tsv": FRAME.to_csv(sep="\t").encode("utf-16"),
    "a.csv.gz": gzip.compress(CSV.encode()),
    "a.jsonl": FRAME.to_json(orient="records", lines=True),
    "a.json": FRAME.to_json(orient="records", indent=1),
    "a.parquet": FRAME.to_parquet(),
}


def texts(path):
    return [document.text for document in read_documents(path, column="text")]


@pytest.mark.parametrize("name", FORMS)
def test_a_document_a_row(tmp_path, name):
    documents = read_documents(write(tmp_path / name, FORMS[name]), column="text")
    assert [(d.name, d.text) for d in documents] == [
        (f"{name}, row {number}", text) for number, text in enumerate(TEXTS, 1)
    ]


def test_files_that_are_written_with_no_quoting(tmp_path):
    assert texts(write(tmp_path / "a.tsv", 'id\ttext\n1\t"Go," he said\n')) == ['"Go," he said']
    assert texts(write(tmp_path / "a.csv", "text\nEbb, flow\nCalm")) == ["Ebb, flow", "Calm"]


def test_a_long_text(tmp_path):
    assert texts(write(tmp_path / "a.csv", "id,text\n1," + "a " * 10**5)) == ["a " * 10**5]


def test_a_line_past_the_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "JSON_RECORD", 100)
    with pytest.raises(InputError, match=r"a\.csv, line 3: is longer than the limit of 100"):
        texts(write(tmp_path / "a.csv", "id,text\n1,a\n2," + "a " * 50 + "\n"))


def test_rows_with_no_text_get_a_warning(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"text": null}\n{"id": 2}\n{"text": "Ebb."}')
    with pytest.warns(LabWarning, match="left out 2 of 3 rows"):
        assert [d.name for d in read_documents(path, column="text")] == ["a.jsonl, row 3"]


def test_a_folder_of_tables(tmp_path):
    for name in ("a.csv", "a.parquet"):
        write(tmp_path / name, FORMS[name])
    write(tmp_path / "other.csv", "id\n1")
    with pytest.warns(LabWarning, match="other.csv: has no column 'text'"):
        assert texts(tmp_path) == TEXTS * 2


REFUSED = {
    "a.csv": ("id,texts\n1,a", "no column 'text'.*did you mean 'texts'"),
    "a.jsonl": ('{"body": "a"}', r"its columns are \['body'\]"),
    "a.parquet": (FRAME[["id"]].to_parquet(), "no column"),
    "cut.parquet": (FRAME.to_parquet()[:-20], "damaged"),
    "cut.csv": ('id,text\n1,a\n2,"b', "line 3: is not CSV"),
    "commas.csv": ("id,text\n1,ebb, flow", "line 2: has 3 cells"),
    "twice.csv": ("text,text\na,b", "2 columns named"),
    "numbers.jsonl": ('{"text": 1}', "numbers, not text"),
    "lists.jsonl": ('{"text": ["a"]}', "row 1: .* is not text"),
    "deep.jsonl": ('{"text": "a", "b": ' + "[" * 200 + "]" * 200 + "}", "nested deeper"),
    "large.parquet": (pd.DataFrame({"text": ["ebb " * 2000] * 999}).to_parquet(), "unpacks to"),
    "empty.csv": ("", "holds no rows"),
    "header.csv": ("id,text\n", "holds no text"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_file_and_the_cause(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_FLOOR", limits.MIB)
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        texts(write(tmp_path / name, content))


def test_rows_stream_in_bounded_memory(tmp_path):
    path = write(tmp_path / "a.csv", "id,text\n" + f"1,{'ebb ' * 1000}\n" * 6000)
    tracemalloc.start()
    size = sum(len(text) for table in stream_rows(path, "text") for text in table.texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == 24_000_000
    assert peak < size / 2
