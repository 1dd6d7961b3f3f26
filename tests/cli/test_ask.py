import json

import pytest

import sbc_lab as lab
from sbc_lab.cli import main
from tests.llm.fakes import ChatServer, chat
from tests.memwalker.conftest import HOUSE, ROOMS

QUESTION = "Where is the telescope?"


@pytest.fixture
def house(tmp_path):
    (path := tmp_path / "house.txt").write_text(HOUSE.text)
    return str(path)


def test_the_answer_comes_first_then_its_source(house, capsys):
    assert main(["ask", QUESTION, "--text", house]) == 0
    answer, confidence, source, *_, manner = capsys.readouterr().out.splitlines()
    assert f"**{ROOMS[2]}**" in answer and confidence.startswith("  confidence 0.")
    assert source.startswith("  from house") and "no language model" in manner


def test_an_encoding_is_asked_for_by_its_option(tmp_path, capsys):
    (path := tmp_path / "ru.txt").write_text("Паром уходит в семь часов утра.", encoding="cp1251")
    command = ["ask", "Когда уходит паром?", "--text", str(path)]
    assert main([*command, "--encoding", "utf-8"]) == 2 and "--encoding" in capsys.readouterr().err
    assert main([*command, "--encoding", "cp1251"]) == 0
    assert capsys.readouterr().out.startswith("**Паром уходит в семь")


def test_no_answer_is_no_failure(house, capsys):
    assert main(["ask", "Who won?", "--text", house]) == 0
    assert capsys.readouterr().out.startswith("No answer: the text does not seem to tell")


def test_json_from_a_saved_tree(tmp_path, capsys):
    lab.MemWalker().build(HOUSE, segment_tokens=20).save(path := tmp_path / "tree.json")
    assert main(["ask", QUESTION, "--tree", str(path), "--strategy", "paper", "--json"]) == 0
    walk = json.loads(capsys.readouterr().out)
    start = HOUSE.text.index(ROOMS[2])
    cited = {"start": start, "end": start + len(ROOMS[2]), "text": ROOMS[2], "marked": ROOMS[2]}
    assert walk["passages"] == [
        {"document": "house", "page": None, "page_label": None, "section": [], "header": ""} | cited
    ]
    assert (walk["strategy"], walk["steps"][-1]["action"]) == ("paper", "answer")


def test_a_server(house, capsys, monkeypatch):
    monkeypatch.setenv("SBC_LAB_API_KEY", "not-a-real-key")
    server = ChatServer()
    server.otherwise = chat("Action: ANSWER\nAnswer: the attic")
    flags = ["--model", "tiny", "--base-url", server.url, "--window", "2000"]
    status = main(["ask", QUESTION, "--text", house, *flags])
    server.close()
    assert status == 0
    answer, _, passage, *_ = capsys.readouterr().out.splitlines()
    assert answer == "the attic" and "**The attic** holds a broken telescope." in passage
    assert server.headers[-1]["Authorization"] == "Bearer not-a-real-key"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "--text --tree is required"),
        (["--text", "{}.gone"], "house.txt.gone"),
        (["--tree", "{}"], "house.txt, line 1: not a saved tree"),
        (["--text", "{}", "--base-url", "x"], "must be an address"),
        (["--text", "{}", "--window", "0"], "window must be"),
    ],
)
def test_bad_input_is_one_line_and_status_2(house, capsys, flags, cause):
    assert main(["ask", QUESTION, *(flag.format(house) for flag in flags)]) == 2
    out, error = capsys.readouterr()
    assert not out and cause in error and error.count("\n") == 1
