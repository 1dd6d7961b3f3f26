import dataclasses
import json

import pandas as pd
import pyarrow
import pytest

import sbc_lab as lab
from sbc_lab.text.sources import as_documents
from tests.text.files import write

RECORDS = [
    {"id": "a1", "text": "We drink tea.", "year": 1900},
    {"id": "a2", "text": "They eat toast.", "year": None},
]
NESTED = [
    {"n": 0, "entry": {"wind": 5, "note": "Fog came."}},
    {"n": 1, "entry": {"wind": 2, "note": "Calm sea."}},
]


def found(documents):
    return [(document.name, document.text, document.meta) for document in documents]


@pytest.mark.parametrize(
    "form",
    [
        list,
        iter,
        pd.DataFrame,
        lambda records: pd.DataFrame(records).convert_dtypes().set_index("id"),
        lambda records: pd.DataFrame(records).to_dict("list") | {"year": [1900, None]},
        lambda records: [pd.DataFrame(records[:1]), records[1]],
        pyarrow.Table.from_pylist,
    ],
)
@pytest.mark.parametrize("column", [None, "text"])
def test_records_in_every_form(form, column):
    assert found(as_documents(form(RECORDS), column=column)) == [
        ("a1", "We drink tea.", {"id": "a1", "year": 1900}),
        ("a2", "They eat toast.", {"id": "a2", "year": None}),
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"url": "http://example.org", "Text": "green tea", "title": "A cup"},
        {"title": "A cup", "body": "green tea"},
        {"id": "a", "stars": 5, "review": "green tea"},
        {"review": {"stars": 5, "words": "green tea"}},
    ],
)
def test_an_evident_column_is_the_text(record):
    assert rows_of(lab.Corpus([record, record]).ngrams(1)) == [["green", 2], ["tea", 2]]


def rows_of(frame):
    return frame.to_numpy().tolist()


def test_one_record_can_be_added():
    corpus = lab.Corpus(RECORDS).add({"id": "a3", "text": "Fog came.", "by": "Mew"})
    assert rows_of(corpus.documents[["id", "words"]]) == [["a1", 3], ["a2", 3], ["a3", 2]]


def test_a_list_of_texts_by_name_is_no_list_of_records():
    assert found(as_documents([{"log": "Fog.", "notice": "Ebb."}, {"diary": "Calm."}])) == [
        ("log", "Fog.", {}),
        ("notice", "Ebb.", {}),
        ("diary", "Calm.", {}),
    ]


def test_a_dotted_path_reaches_a_nested_field(tmp_path):
    lines = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, NESTED)))
    parquet = write(tmp_path / "a.parquet", pd.DataFrame(NESTED).to_parquet())
    for source in (lines, parquet, NESTED, pd.DataFrame(NESTED)):
        assert [row[1:] for row in found(as_documents(source, column="entry.note"))] == [
            ("Fog came.", {"n": 0, "entry": {"wind": 5}}),
            ("Calm sea.", {"n": 1, "entry": {"wind": 2}}),
        ]
        with pytest.raises(lab.InputError, match=r"did you mean 'entry\.note'"):
            as_documents(source, column="entry.notes")
        with pytest.raises(lab.InputError, match=r"is not text; add a dot.*'note'"):
            as_documents(source, column="entry")
    assert "note" in NESTED[0]["entry"]
    assert as_documents(pd.json_normalize(NESTED), column="entry.note")[0].text == "Fog came."


def test_a_file_of_records_needs_no_column_if_it_is_evident(tmp_path):
    lines = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, RECORDS)))
    parquet = write(tmp_path / "a.parquet", pd.DataFrame(RECORDS).to_parquet())
    for corpus in (lab.Corpus(lines), lab.Corpus.build(parquet, tmp_path / "index")):
        assert rows_of(corpus.documents[["id", "words"]]) == [["a1", 3], ["a2", 3]]
    assert len(lab.read_documents([tmp_path / "*.jsonl", parquet])) == 4
    with pytest.raises(lab.InputError, match=r"column=.*\['q', 'a'\]"):
        lab.Corpus(write(parquet, pd.DataFrame({"q": ["Who?"], "a": ["Mew."]}).to_parquet()))


@pytest.mark.parametrize(
    ("lines", "place"),
    [('{"text": "Fog."}\n{"text": "Eb', "line 2"), ('# log\n{"text": "Fog."}', "line 1")],
)
def test_a_damaged_file_of_records_is_not_read_as_plain_text(tmp_path, lines, place):
    with pytest.raises(lab.InputError, match=place):
        lab.Corpus(write(tmp_path / "a.jsonl", lines))


def test_a_csv_cell_is_a_number_only_if_it_is_plainly_one(tmp_path):
    path = write(tmp_path / "a.csv", ",year, code ,fare,text,year\n0,1900,007,2.50,Fog.\n")
    (document,) = lab.read_documents(path, column="text")
    assert document.meta == {"year": 1900, "code": "007", "fare": 2.5, "year (column 6)": None}


@pytest.mark.parametrize(
    ("cell", "value"),
    [("2,5", 2.5), ("1,200.5", 1200.5), ("1e-05", 1e-5), ("1,200", "1,200"), ("12e3", "12e3")],
)
def test_numbers_as_spreadsheets_write_them(tmp_path, cell, value):
    path = write(tmp_path / "a.csv", f"fare;text\n{cell};Fog.\n")
    assert lab.read_documents(path, column="text")[0].meta == {"fare": value}


def test_a_record_with_no_text_is_left_out_with_its_fields():
    records = [{"text": " ", "n": 1}, {"n": 2}, {"text": "Ebb.", "n": 3}]
    with pytest.warns(lab.LabWarning, match="left out 2 of 3 rows"):
        assert found(as_documents(records)) == [("text 3", "Ebb.", {"n": 3})]


def test_one_row_may_be_the_name_of_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "README.md", "Fog.").parent)
    commits = pd.DataFrame({"text": ["Mend the bell", "README.md"]})
    assert len(lab.Corpus(commits)) == len(lab.Corpus(commits["text"])) == 5
    with pytest.raises(lab.InputError, match="looks like a path"):
        lab.Corpus(commits[1:])


def test_a_tree_takes_records():
    tree = lab.MemWalker(encoder=None).build(RECORDS)
    assert [(d.name, d.meta["year"]) for d in tree.documents] == [("a1", 1900), ("a2", None)]


def test_a_changed_document_keeps_its_fields():
    document = lab.Document("a", "Fog.", meta={"year": 1900})
    assert dataclasses.replace(document, text="Ebb.").meta == {"year": 1900}
    with pytest.raises(lab.InputError, match="meta must be a dict"):
        lab.Document("a", "Fog.", meta=1900)


@pytest.mark.parametrize(
    ("source", "column", "message"),
    [
        ([{"q": "Who came?", "a": "The fog."}] * 2, None, r"column=.*\['q', 'a'\]"),
        ([{"lang": "en", "tokens": ["a", "b"]}], None, r"column=.*\['lang', 'tokens'\]"),
        ([{"tokens": ["we", "row"], "tags": [0, 1]}] * 2, "tokens", "not text.*from_tokens"),
        (RECORDS, "txt", "did you mean 'text'"),
        (RECORDS, "year", "numbers, not text"),
        (["tea"], "text", "is for records and tables"),
        ({"text": "Fog.", "year": 1900}, None, "put a record in a list"),
        ({"text": ["a", "b"], "year": [1]}, None, r"have \[1, 2\] rows"),
        (pd.DataFrame({"text": []}), None, "holds no text"),
        ([{"text": "a", f"k{n}": 1} for n in range(2001)], None, "the limit is 2,000"),
    ],
)
def test_refusals(source, column, message):
    with pytest.raises(lab.InputError, match=message):
        lab.Corpus(source, column=column)
