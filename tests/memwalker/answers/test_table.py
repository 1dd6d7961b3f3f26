import csv
import re
import threading
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import sbc_lab as lab
from tests.llm.fakes import ChatServer, Scripted, chat
from tests.memwalker.conftest import HOUSE, ROOMS

QUESTIONS = ["Who is the auditor?", "What was the revenue?"]


@pytest.fixture(scope="module")
def table(reports):
    return lab.MemWalker().ask_many(reports, QUESTIONS, by_document=True)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_each_cell_is_that_documents_own_answer(table, reports):
    frame = table.frame
    assert list(frame) == [
        "question",
        "document",
        "answer",
        "confidence",
        "section",
        "page",
        "walk",
    ]
    assert list(frame["document"]) == [d.name for d in reports.documents for _ in QUESTIONS]
    for row in frame.itertuples():
        assert row.walk == lab.MemWalker().ask(reports, row.question, within=row.document)
    assert frame["answer"].isna().tolist() == [True, *[False] * 5]  # the boatyard names no auditor
    assert "Brack Associates" in frame["answer"][2] and frame["page"][2] == 5
    assert "52,700" in frame["answer"][3] and frame["section"][3][-1] == "2 The year in figures"


def test_a_word_is_absent_from_the_document_that_was_asked(table):
    assert table.frame["walk"][0].absent == ("auditor",)


def test_without_documents_a_row_is_a_question(reports):
    table = lab.MemWalker().ask_many(reports, iter(["Who commands the Skua?", "Who won the cup?"]))
    assert table.frame["document"].fillna("").tolist() == ["ferries.pdf", ""]
    assert "ferries.pdf, 2 The fleet, page 3 (printed 2)" in repr(table)


def test_within_keeps_the_documents_that_have_the_section(reports):
    table = lab.MemWalker().ask_many(reports, ["What is at risk?"], by_document=True, within="4")
    assert table.documents == ("cannery.pdf", "ferries.pdf")


def test_weak_and_absent_answers_look_so(table):
    unsure = replace(table, walks={(0, 0): replace(table.walks[1, 0], confidence=0.3)})
    assert "Weak answer" in repr(unsure) and "background" in unsure._repr_html_()
    cells = table._repr_html_().split("<td ")[1:]
    assert ["italic" in cell for cell in cells[:2]] == [True, False] and "No answer" in cells[0]


def test_a_model_is_shown_nothing_of_the_other_documents(reports):
    model = Scripted(otherwise="Action: BACK", window=4000)
    walker = lab.MemWalker(lab.LLMReader(model, steer=False))
    walker.ask(reports, "Who is the auditor?", within="ferries")
    assert "Working memory" in model.prompts[0]
    assert not re.search("herring|shipwrights|trawlers|Brack", " ".join(model.prompts))


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), lab.LabError("the server is away")])
def test_an_interrupt_or_a_failure_keeps_the_finished_cells(tree, stop):
    model = Scripted("Action: ANSWER\nAnswer: the attic", stop)
    walker = lab.MemWalker(lab.LLMReader(model, steer=False))
    with pytest.warns(lab.LabWarning, match=f"1 of its 2 answers: {stop}"):
        table = walker.ask_many(tree, ["Where is the telescope?", "Where is the mare?"])
    assert list(table.frame["answer"]) == ["the attic"] and not table.complete
    assert "Not asked" in repr(table) and "Not asked" in table._repr_html_()


def test_a_servers_requests_run_side_by_side(tree):
    server, together = ChatServer(), threading.Barrier(3, timeout=20)

    def reply(request):
        if "Question:" in request["messages"][-1]["content"]:
            together.wait()
        return chat("Action: ANSWER\nAnswer: here")

    server.otherwise = reply
    model = lab.ServerModel("m", base_url=server.url, window=2000, parallel=3, retries=0)
    questions = [f"Where is the {thing}?" for thing in ("mare", "atlas", "churn")]
    try:
        table = lab.MemWalker(lab.LLMReader(model, steer=False)).ask_many(tree, questions)
    finally:
        server.close()
    assert list(table.frame["question"]) == questions and set(table.frame["answer"]) == {"here"}


def test_a_spreadsheet_takes_no_cell_for_a_formula(tmp_path):
    walker = lab.MemWalker()
    tree = walker.build({"@notes": '=SUM(A1), the café\'s "toll", is due.', "+b": "- the toll"})
    path = walker.ask_many(tree, ["=toll?"], by_document=True).to_csv(tmp_path / "a.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert first["answer"] == "'=SUM(A1), the café's \"toll\", is due."
    assert (first["question"], first["document"]) == ("'=toll?", "'@notes")
    assert not any(cell.startswith(tuple("=+-@")) for cell in [*first.values(), *second.values()])


def test_the_spreadsheet_has_the_citation(table, tmp_path):
    with table.to_csv(tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [rows[0][key] for key in ("answer", "page", "standing")] == ["", "", "none"]
    assert [rows[2][key] for key in ("page", "printed_page", "standing")] == ["5", "4", "sure"]
    assert rows[2]["section"] == "Northlight Cannery > 4 Audit"


def test_a_report_holds_the_cited_passages_and_no_other_text(table, tmp_path):
    page = Page(table.to_html(tmp_path / "a.html"))
    assert "Brack Associates" in page.text and "page 5 (printed 4)" in page.text
    assert not {"herring", "Petrel", "apprentices"} & set(page.text.split())
    assert not {"script", "link", "img"} & page.tags


def test_a_walks_report_leaves_out_its_other_leads(tmp_path):
    walker = lab.MemWalker()
    walk = walker.ask(walker.build(HOUSE, segment_tokens=8), "Where is the telescope <u>?")
    page = Page(walk.to_html(tmp_path / "a.html"))
    assert len(walk.leads) > 1 and [room for room in ROOMS if room in page.text] == [ROOMS[2]]
    assert "the telescope <u>?" in page.text and "u" not in page.tags


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ([], "list of questions is empty"),
        ("Who?", "must be a list"),
        (["Who?", " "], "each question must be some text"),
        (["Who?", "why " * 500], "too many for a window"),
    ],
)
def test_bad_questions_are_refused(tree, questions, cause):
    with pytest.raises(lab.InputError, match=cause):
        lab.MemWalker().ask_many(tree, questions)
