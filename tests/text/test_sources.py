import io

import numpy as np
import pandas as pd
import pytest

from sbc_lab import Document, InputError, LabWarning
from sbc_lab.text.sources import as_documents
from tests.text.files import write


def pairs(source):
    return [(document.name, document.text) for document in as_documents(source)]


def test_one_stands_for_a_list(tmp_path):
    assert pairs("a b") == [("text 1", "a b")]
    assert pairs(Document("d", "a")) == pairs({"d": "a"}) == [("d", "a")]
    assert pairs(write(tmp_path / "f.txt", "a")) == pairs(tmp_path / "*.txt") == [("f.txt", "a")]


def test_a_mixture(tmp_path):
    files = [write(tmp_path / folder / "f.txt", folder) for folder in "xy"]
    found = pairs(iter([*files, np.str_("c")]))
    assert found == [("x/f.txt", "x"), ("y/f.txt", "y"), ("text 3", "c")]


@pytest.fixture
def among_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "books" / "f.txt", "a")
    write(tmp_path / "My notes.txt", "a")


@pytest.mark.parametrize(
    "source",
    [
        *("books", "My notes.txt", "*.txt", "absent.PDF", "absent/", "books/*", "~/absent"),
        *("books/My report.pdf", r"C:\Users\me", "/absent/books", "log.csv.gz"),
        *("My Report.pdf", "books/absent"),
        ["absent/a.txt", "absent/b.txt"],
        ["Some text.", "books/f.txt"],
        pd.Series(["a.pdf", "b.pdf"]),
    ],
)
def test_what_looks_like_a_path_is_refused(among_files, source):
    with pytest.raises(InputError, match="looks like a path"):
        as_documents(source)


@pytest.mark.parametrize(
    "texts",
    [
        *([text] for text in ("tea", "and/or", "See notes.txt", "Tea and/or milk: see a.txt")),
        ["books", "tea"],
        ["Some text.", "absent.txt"],
        [".", "", "a\0b", "x" * 900],
    ],
)
def test_other_strings_are_text(among_files, texts):
    assert [text for _, text in pairs(texts)] == texts


def test_a_column():
    assert pairs(pd.Series(["a", "b"], index=["x", "y"])) == [("x", "a"), ("y", "b")]
    with pytest.warns(LabWarning, match="column 'body': left out 2 of 4 rows"):
        found = pairs(pd.Series(["a", None, 1984, np.nan], name="body"))
    assert found == [("row 0", "a"), ("row 2", "1984")]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pd.DataFrame({"q": ["a"], "a": ["b"]}), r"column=.*\['q', 'a'\]"),
        (pd.Series([1.5, 2]), "holds numbers"),
        (pd.Series([None]), "every value is missing"),
        (pd.Series(["a", ["b"]]), "row 1"),
        ([["a", "b"]], "from_tokens"),
        (b"a", "decode"),
        (io.StringIO("a"), "Path"),
        (["a", None], "text 2 must be"),
        (None, "not None"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(InputError, match=message):
        as_documents(source)
