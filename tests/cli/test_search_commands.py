import json

import pytest

from sbc_lab.cli import main


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.txt").write_text("The ferry leaves at seven. The old ferry leaves at noon.")
    (tmp_path / "essay.txt").write_text("I hear the old ferry leaves at noon, they say so.")
    (tmp_path / "rows.csv").write_text("day,note\n1,calm\n2,The old ferry leaves at six\n")


def test_find_reads_a_text_or_its_index(capsys):
    assert main(["index", "log.txt", "index"]) == 0
    assert "1 document, 11 words" in capsys.readouterr().out
    for source in (["--text", "log.txt"], ["--index", "index"]):
        assert main(["find", "leaves at *", *source, "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        assert [(row["position"], row["match"]) for row in found] == [
            (2, "leaves at seven"),
            (8, "leaves at noon"),
        ]
    assert main(["find", "old ferry", "--index", "index"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "log.txt, word 6  the ferry leaves at seven the [old ferry] leaves at noon",
        "1 occurrence of 'old ferry'",
    ]
    assert main(["find", "tea", "--index", "index"]) == 0
    assert capsys.readouterr().out == "0 occurrences of 'tea'\n"


def test_find_takes_a_width_and_says_what_it_searched(capsys):
    assert main(["find", "Seven|noon!", "--text", "log.txt", "--width", "1"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "log.txt, word 4   at [seven] the",
        "log.txt, word 10  at [noon]",
        "2 occurrences of 'seven | noon'",
    ]


def test_trace(capsys):
    assert main(["trace", "essay.txt", "--text", "log.txt", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["copied"] == result["by_document"][0]["copied"] == 6 / 11
    assert [(span["start"], span["position"]) for span in result["spans"]] == [(2, 5)]
    assert main(["trace", "essay.txt", "--text", "rows.csv", "--column", "note"]) == 0
    assert "\n    the old ferry leaves at\n5 of 11 words" in capsys.readouterr().out


def test_index_takes_a_column_and_sentences(capsys):
    assert main(["index", "rows.csv", "index", "--column", "note", "--sentences"]) == 0
    assert "2 documents, 2 sentences, 7 words" in capsys.readouterr().out
    assert main(["index", "log.txt", "lines", "--lines"]) == 0
    assert "1 sentence," in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("find * --text log.txt", "needs a word"),
        ("find tea --text log.txt --index index", "not allowed with"),
        ("find tea --index nowhere", "holds no saved corpus"),
        ("find tea --column note", "--text"),
        ("trace essay.txt --min-words 0", "--min-words"),
        ("index log.txt essay.txt", "must be a folder"),
    ],
)
def test_refusals(capsys, command, message):
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
