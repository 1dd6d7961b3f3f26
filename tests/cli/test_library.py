import csv
import json

import pytest

import sbc_lab as lab
from sbc_lab.cli import main
from tests.memwalker.conftest import REPORTS

BOATYARD, CANNERY, FERRIES = map(str, sorted(REPORTS.iterdir()))


def names(path):
    return [document.name for document in lab.MemoryTree.load(path).documents]


def test_build_loses_no_document(tmp_path, capsys):
    out = ["--out", str(tree := tmp_path / "tree.json")]
    assert main(["build", BOATYARD, *out]) == main(["build", BOATYARD, CANNERY, *out]) == 0
    assert main(["build", FERRIES, *out]) == 2 and "pass --add" in capsys.readouterr().err
    assert main(["build", FERRIES, "--add", *out]) == 0
    assert names(tree) == ["boatyard.pdf", "cannery.pdf", "ferries.pdf"]
    assert main(["build", FERRIES, "--overwrite", *out]) == 0 and names(tree) == ["ferries.pdf"]


def test_every_text_is_read(capsys):
    texts = ["--text", FERRIES, "--text", CANNERY]
    assert main(["ask", "What was the revenue?", *texts, "--by-document", "--json"]) == 0
    walks = json.loads(capsys.readouterr().out)
    assert [walk["within"] for walk in walks] == [["ferries.pdf"], ["cannery.pdf"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "Who is the auditor?\nSummarize chapter 3\n"),
        ("q.txt", "\ufeff1. Who is the auditor? \r\n\r\n2) Summarize chapter 3"),
        ("q.md", "- Who is the auditor?\n- Summarize chapter 3\n"),
        ("q.md", "Who is the auditor?\nSummarize chapter 3\n"),
        ("q.csv", 'id;Question\r\n1;"Who is the auditor?"\r\n2;Summarize chapter 3\r\n'),
    ],
)
def test_a_file_of_questions_gives_the_grid(tmp_path, capsys, name, content):
    (tmp_path / name).write_bytes(content.encode())
    files = [
        "--questions",
        tmp_path / name,
        "--csv",
        tmp_path / "a.csv",
        "--html",
        tmp_path / "a.html",
    ]
    assert main(["ask", *map(str, files), "--text", str(REPORTS), "--by-document"]) == 0
    assert "cannery.pdf: Brack Associates" in capsys.readouterr().out
    with open(tmp_path / "a.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["question"] for row in rows] == ["Who is the auditor?", "Summarize chapter 3"] * 3
    assert "herring quota" in rows[3]["answer"] and (tmp_path / "a.html").exists()


def test_a_question_or_a_file_of_them_is_needed(tmp_path, capsys):
    (tmp_path / "q.txt").write_text("\n")
    assert main(["ask", "--text", FERRIES]) == 2 and "--questions" in capsys.readouterr().err
    assert main(["ask", "--text", FERRIES, "--questions", str(tmp_path / "q.txt")]) == 2
    assert "q.txt: holds no question" in capsys.readouterr().err
