import json

import pytest

import sbc_lab as lab
from sbc_lab.widgets.tree import explorer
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
