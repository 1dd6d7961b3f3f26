import json
import shutil

import pytest

import sbc_lab as lab
from sbc_lab.widgets.tree import explorer
from tests.llm.fakes import ChatServer, chat
from tests.memwalker.conftest import REPORTS
from tests.plot.examples import book, village

QUESTION = "Who grows crop17?"


@pytest.fixture(scope="module")
def tree():
    return lab.MemWalker().build(village(40), segment_tokens=30)


def press_ask(panel, question, *, options="", within="", guess=False):
    """Send what the browser sends."""
    form = {"question": question, "options": options, "within": within, "guess": guess}
    panel._view._handle_custom_msg(form, [])


def marked(blocks):
    return "".join(text for block in blocks for text, kind in block["runs"] if kind != "plain")


def page_data(path):
    return json.loads(path.read_text("utf-8").split('id="data">')[1].split("</script>")[0])


def test_asking_marks_the_answer_in_its_passage(tree):
    panel = lab.explore(tree)
    assert panel.walk is None
    press_ask(panel, QUESTION)
    assert panel.walk == lab.MemWalker().ask(tree, QUESTION)
    passage, shown = panel.walk.passages[0], panel._view.shown
    assert marked(shown["passages"][0]["blocks"]).replace(".T", ".\n\nT") == passage.text
    assert shown["passages"][0]["citation"] == passage.citation()
    assert len(shown["leads"]) == len(panel.walk.leads)


def test_a_lead_is_previewed_from_its_best_sentence():
    filler = "The morning was grey and long. " * 8
    text = f"{filler}The ferry carries hens.\n\n{village(30)}\n\n{filler}The ferry is late."
    panel = lab.explore(lab.MemWalker().build(text), question="What does the ferry carry?")
    previews = [lead["text"].split(".")[0] for lead in panel._view.shown["leads"]]
    assert previews[0] == "The ferry carries hens" and "The ferry is late" in previews
    assert panel.walk.leads["text"][0].startswith("The morning")


def test_stepping_through_a_walk(tree):
    panel = lab.explore(tree, question=QUESTION)
    steps = panel.walk.steps
    assert panel.step == len(steps)
    assert [step["memory"] for step in panel._view.shown["steps"]] == list(
        steps["memory"].str.strip()
    )
    panel.step = 2
    assert (panel.step, panel.node, panel._view.tab) == (2, steps["node"][1], "Step")
    with pytest.raises(lab.InputError, match="from 0 to"):
        panel.step = 99


def test_any_node_can_be_read(tree):
    panel, inner = lab.explore(tree), len(tree.frame) - 2
    panel.node = inner
    assert panel._view.page["summary"] == tree.frame["summary"][inner].strip()
    panel._view.set_state({"node": 0})
    assert panel.node == 0 and "house0" in json.dumps(panel._view.page["blocks"])


def test_steps_show_as_they_come_and_outlast_a_failure(tree, monkeypatch):
    walker, seen = lab.MemWalker(), []
    panel = lab.explore(tree, walker=walker, question="Who grows crop3?")
    monkeypatch.setattr(explorer, "_PATIENCE", -1)

    def fail(*_, **__):
        seen.append((panel._view.shown, panel.step, panel._view.status))
        raise lab.LabError("the model is away")

    monkeypatch.setattr(walker.reader, "read", fail)
    press_ask(panel, QUESTION)
    ((shown, steps, status),) = seen
    assert steps > 0 and f"Step {steps}:" in shown["detail"] and "working" in status
    assert shown["question"] == QUESTION and shown["passages"] == shown["leads"] == []
    assert panel._view.status == {"error": "the model is away"}
    assert panel.walk is None and panel.step == steps and panel._view.shown["title"] == "Stopped"


@pytest.mark.parametrize(
    ("form", "advice"),
    [
        ({"question": " "}, "Type a question"),
        ({"question": QUESTION, "options": "house3, house17"}, "Put | between"),
        ({"question": QUESTION, "within": "Nowhere"}, "Nowhere"),
    ],
)
def test_a_refusal_speaks_of_the_panel_and_loses_nothing(tree, form, advice):
    panel = lab.explore(tree, question=QUESTION)
    walk, shown = panel.walk, panel._view.shown
    press_ask(panel, **form)
    assert advice in panel._view.status["error"] and "=" not in panel._view.status["error"]
    assert panel.walk is walk and panel._view.shown is shown


def test_the_boxes_repeat_a_question_asked_from_python(tree):
    panel = lab.explore(tree)
    walk = panel.ask("Which planets?", options=["a|b", "c"], guess=True)
    press_ask(panel, **panel._view.form)
    assert panel.walk == walk and panel.walk is not walk


def test_the_outline_and_asking_within_a_section():
    tree = lab.MemWalker().build(book(), segment_tokens=40)
    panel = lab.explore(tree)
    assert [row["title"] for row in panel._view.tree["outline"]] == list(tree.outline["title"])
    assert panel._view.tab == "Outline"
    title = tree.outline["title"].iloc[-1]
    press_ask(panel, "Who grows barley?", within=title)
    assert panel.walk.passages[0].section == (title,)
    assert title in panel._view.shown["passages"][0]["citation"]


def test_a_page_holds_each_walk_once_and_of_a_long_text_the_leaves_met(tree, tmp_path, monkeypatch):
    panel = lab.explore(tree, question=QUESTION)
    for question in ("What is crop3?", "What is crop3?"):
        panel.ask(question)
    data = page_data(panel.to_html(tmp_path / "walks.html"))
    assert [walk["question"] for walk in data["walks"]] == [QUESTION, "What is crop3?"]
    assert all(page["blocks"] for page in data["pages"][: len(tree.leaves)])
    monkeypatch.setattr(explorer, "PAGE_CHARACTERS", 100)
    panel = lab.explore(tree, walker=lab.MemWalker(encoder=None), question="What is crop3?")
    pages = page_data(panel.to_html(tmp_path / "walks.html"))["pages"]
    assert pages[panel.walk.leaf]["blocks"] and not pages[len(tree.leaves) - 1]["blocks"]


def send(panel, **message):
    panel._view._handle_custom_msg(message, [])
    return panel._view.status


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lab.explore(lab.MemWalker().build(shutil.copytree(REPORTS, tmp_path / "reports")))


def test_typed_questions_make_a_thread_until_one_starts_afresh(library):
    press_ask(library, "Where was the Petrel built?", within="ferries")
    first = library.walk
    press_ask(library, "Who commands her?")
    assert library._view.shown["understood"] == "Who commands the Petrel?"
    assert library.walk.scope is None
    send(library, type="turn", number=0)
    assert library.walk is first and [turn["shown"] for turn in library._view.thread] == [
        True,
        False,
    ]
    send(library, type="afresh")
    press_ask(library, "Who commands her?")
    assert library.walk.understood == "Who commands her?" and len(library._view.thread) == 1


def test_the_page_is_drawn_when_its_tab_is_open(library, tmp_path):
    library.ask("Who commands the Skua?")
    assert library._view.sheet == {}
    library._view.set_state({"tab": "Page"})
    sheet = library._view.sheet
    assert sheet["picture"].startswith("data:image/png") and 0.2 < sheet["mark"] < 0.35
    (tmp_path / "reports" / "cannery.pdf").unlink()
    library.ask("How did the herring season go?")
    assert library._view.tab == "Page" and "picture" not in library._view.sheet
    assert library._view.sheet["note"].endswith("moved or deleted since it was read.")


def test_a_summary_is_shown_whole(library):
    walk = library.ask("Summarize the fleet")
    assert (library._view.shown["title"], library._view.shown["answer"]) == ("Summary", walk.answer)


def test_a_server_is_chosen_by_its_address(library):
    server, form = ChatServer(), {"type": "reader", "kind": "server", "name": "", "window": ""}
    server.routes["/v1/models"] = 200, {"data": [{"id": "tiny"}]}
    server.otherwise = chat("Action: ANSWER\nAnswer: relief master")
    try:
        assert "address" in send(library, **form, address="")["error"]
        assert "in the Window box" in send(library, **form, address=server.url)["error"]
        assert isinstance(library.walker.reader, lab.LexicalReader)
        assert "tiny" in send(library, **form | {"window": "2000"}, address=server.url)["done"]
        assert library.ask("Who commands the Skua?").answer == "relief master"
    finally:
        server.close()
    send(library, **form | {"kind": "lexical"}, address="")
    assert isinstance(library.walker.reader, lab.LexicalReader)


def test_the_tree_and_a_report_are_saved_over_nothing(library, tmp_path):
    assert "Ask a question" in send(library, type="save", what="report", path="mine")["error"]
    library.ask("Who commands the Skua?")
    for what in ("tree", "tree", "report"):
        assert "Saved" in send(library, type="save", what=what, path="mine")["done"]
    assert lab.MemoryTree.load("mine.json") == library.tree
    assert "relief master" in (tmp_path / "mine.html").read_text("utf-8")
    lab.MemWalker().build("Another text.").save("other.json")
    assert "there already" in send(library, type="save", what="tree", path="other.json")["error"]
