"""The SBC explorer in JupyterLab, with a kernel that is quick, slow, busy or gone."""

import json

import numpy as np
import pytest

from tests.browser.conftest import menu, run_all
from tests.browser.sbc import Explorer, expect

pytestmark = pytest.mark.browser

TEA = """import sbc_lab as lab
tea = lab.read_problem("../data/tea.in").sbc
panel = lab.explore(tea, query="we drink")
panel"""

# While the file "hold" is there, the kernel answers no request that needs a prediction.
HELD = """import pathlib, time
folder = pathlib.Path({folder!r})
def wait():
    while (folder / "hold").exists():
        time.sleep(0.02)
"""


def run(page, number, source):
    """Write and run a cell, and give its output."""
    cell = page.locator(".jp-CodeCell").nth(number)
    cell.locator(".cm-content").fill(source)
    page.keyboard.press("Control+Enter")
    return cell.locator(".jp-OutputArea-output")


def test_python_and_the_panel_follow_one_another(notebook):
    page = notebook("follow", [TEA, "1"])
    run_all(page)
    tea = Explorer(page)
    expect(page.locator(".sbc-stand-in")).to_be_hidden()
    tea.query.fill("")
    tea.query.press_sequentially("<b>bold</b> $x$ add cats drink")  # "a" and "d d" edit cells
    expect(tea.title).to_have_text("<b>bold</b> $x$ add cats drink→ water")
    expect(page.locator(".sbc-stand-in b")).to_have_text("<b>bold</b> $x$ add cats drink → water")
    assert page.locator("mjx-container").count() == 0
    tea.control("K").press("ArrowLeft")
    expect(tea.title).to_contain_text("→ tea")
    tea.drag(tea.place("coffee"), tea.on_screen((8, 6)))
    expect(tea.title).to_contain_text("→ coffee")
    before = tea.place("tea")
    page.keyboard.press("ArrowDown")  # pans, and doesn't select the next cell
    assert tea.place("tea") - before == pytest.approx([0, -40], abs=1)
    page.keyboard.down("Shift")
    tea.drag(tea.place("tea"), tea.place("tea") + np.array([-30, 0]))
    page.keyboard.up("Shift")
    assert tea.point("tea") == [6, 2]
    assert page.locator(".jp-CodeCell").count() == 2
    source = (
        "panel.find = 'cake'; panel.k, panel.prediction.word, panel.dictionary['coffee'].tolist()"
    )
    expect(run(page, 1, source)).to_have_text("(1, 'coffee', [8, 6])")
    expect(tea.root.locator(".sbc-found")).to_contain_text("cake: score")
    tea.control("Rule").select_option("cosine")
    Explorer(page).drag(tea.place("cake"), tea.on_screen((3, 1)))
    assert tea.point("cake") == [3, 1]


def test_nothing_in_the_picture_waits_for_the_kernel_and_its_answer_stands(notebook, tmp_path):
    slow = "publish = panel._publish\npanel._publish = lambda: (wait(), publish())"
    page = notebook("busy", [TEA, HELD.format(folder=str(tmp_path)) + slow])
    run_all(page)
    tea = Explorer(page)
    (tmp_path / "hold").touch()
    tea.hold(tea.place("coffee"), tea.on_screen((5, 7)))
    assert tea.picture("p.words[p.scene.winner]") == "coffee" and "s = (20, 14)" in tea.labels()
    expect(tea.title).to_have_text("we drink→ coffee")
    expect(tea.root.locator(".sbc-reason")).to_be_hidden()  # it would speak of tea
    tea.mouse.up()
    tea.mouse.move(*tea.place("cake"))
    expect(tea.root.locator(".sbc-tip")).to_contain_text("cake, score −6")
    scale = tea.picture("p.camera.scale")
    tea.button("Zoom out").click()
    assert tea.picture("p.camera.scale") < scale
    expect(tea.root.get_by_text("Working…")).to_have_css("opacity", "1")
    (tmp_path / "hold").unlink()
    expect(tea.root.locator(".sbc-reason")).to_be_visible()
    tea.settle()
    assert tea.rows("Scores")[0][1:3] == ["coffee", "198"]


def test_slow_work_says_so_and_superseded_requests_are_dropped(notebook, tmp_path):
    slow = """seen = []
def slow(match):
    seen.append(match.query[-1])
    wait()
    return [word == match.query[-1] for word in tea.dictionary.words]
panel.rule = slow"""
    page = notebook("slow", [TEA, HELD.format(folder=str(tmp_path)) + slow, "1"])
    run_all(page)
    tea, hold = Explorer(page), tmp_path / "hold"
    hold.touch()
    for query in ("milk", "cake", "bread", "toast"):
        tea.query.fill(query)
    expect(tea.root.get_by_text("Working…")).to_have_css("opacity", "1")
    expect(tea.root.locator(".sbc-verdict")).to_have_css("opacity", "0.35")
    expect(tea.title).to_contain_text("we drink→")
    hold.unlink()
    expect(tea.title).to_have_text("toast→ toast")
    expect(run(page, 2, "seen")).to_have_text("['drink', 'milk', 'toast']")

    # Under All rules the slow one holds up nothing else, and never shows an old answer.
    tea = Explorer(page)
    tea.control("Rule").select_option("inner")
    tea.type("the cats drink")
    hold.touch()
    assert tea.rows("All rules")[-1][1] == "working…"
    tea.control("K").press("ArrowLeft")
    expect(tea.title).to_have_text("the cats drink→ tea")
    tea.type("with")
    rows = tea.rows("All rules")
    assert (rows[0][1], rows[-1][1]) == ("coffee", "working…")
    tea.type("milk")
    hold.unlink()
    expect(tea.root.locator("tr").last.locator("b")).to_have_text("milk")


@pytest.mark.parametrize("how", ["Shut Down Kernel", "Restart Kernel…"])
def test_with_the_kernel_gone_it_says_so_and_a_saved_notebook_shows_its_picture(
    notebook, server, how
):
    name = how.split()[0].lower()
    page = notebook(name, [TEA])
    run_all(page)
    tea = Explorer(page)
    picture = page.locator(".sbc-stand-in img")
    expect(picture).to_be_attached()
    with page.expect_response(
        lambda reply: reply.request.method == "PUT" and name + ".ipynb" in reply.url
    ):
        menu(page, "File", "Save Notebook")
    assert "widgets" not in json.loads((server[1] / f"{name}.ipynb").read_text())["metadata"]
    menu(page, "Kernel", how)
    if how.endswith("…"):
        page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(page.get_by_text("The kernel is gone")).to_contain_text("Run All Cells")
    expect(tea.query).to_be_disabled()
    start = tea.place("coffee")
    tea.drag(start, start + np.array([30, 30]))
    assert tea.point("coffee") == [2, 6] and tea.place("coffee")[0] > start[0]
    page.reload()
    expect(picture).to_be_visible()
    expect(page.locator(".sbc-stand-in b")).to_have_text("we drink → tea")
    expect(
        page.get_by_text("To use the explorer, choose Run All Cells in the Run menu.")
    ).to_be_visible()
    expect(page.get_by_text("Error displaying widget")).to_be_attached()
    expect(page.get_by_text("Error displaying widget")).to_be_hidden()


def test_a_rule_that_is_being_prepared_says_so_and_holds_up_nothing(notebook, tmp_path):
    slow = """from sbc_lab.sbc.rules.blend import preparation
draw = preparation.draw
preparation.draw = lambda *given, **named: (wait(), draw(*given, **named))[1]"""
    page = notebook("preparing", [TEA, HELD.format(folder=str(tmp_path)) + slow])
    run_all(page)
    tea = Explorer(page)
    notice, reason = tea.root.locator(".sbc-preparing"), tea.root.locator(".sbc-reason")
    (tmp_path / "hold").touch()
    tea.control("Rule").select_option("blend")
    expect(notice).to_contain_text("Preparing blend, once: tuning its weights")
    tea.type("they eat")
    expect(tea.title).to_contain_text("they eat→")
    tea.keep("sbc-preparing")
    tea.control("Rule").select_option("kneser_ney")
    expect(reason).to_contain_text("once shorter contexts are mixed in")
    expect(notice).to_be_hidden()
    tea.control("Rule").select_option("blend")
    expect(notice).to_be_visible()
    (tmp_path / "hold").unlink()
    expect(reason).to_contain_text("likeliest in the blend")
    expect(notice).to_be_hidden()


def test_a_page_opened_in_jupyterlab_asks_to_be_trusted_and_then_works(notebook):
    page = notebook("trust", [TEA + ".to_html('trust.html')"])
    run_all(page)
    page.goto(page.url.split("/tree/")[0] + "/tree/notebooks/trust.html")
    frame = page.frame_locator(".jp-HTMLViewer iframe")
    trust = page.get_by_text("Trust HTML", exact=True)
    expect(frame.locator("noscript b")).to_have_text("Trust HTML")
    trust.click()
    expect(frame.locator(".sbc-title")).to_have_text("we drink→ tea")


def test_four_hundred_thousand_words(notebook):
    source = """import numpy as np, sbc_lab as lab
random, words = np.random.default_rng(0), [f"w{n}" for n in range(400_000)]
corpus = lab.Corpus.from_tokens([[words[n] for n in random.zipf(1.3, 20_000) % len(words)]])
sbc = lab.SBC(lab.Dictionary(words, random.normal(size=(len(words), 2))), corpus, k=1)
lab.explore(sbc, query="w1")"""
    page = notebook("large", [source])
    run_all(page)
    large = Explorer(page)
    large.find("w399999")
    expect(large.root.locator(".sbc-found")).to_contain_text("of 400,000")
    large.button("Zoom out").click()
    large.drag(
        large.place("w399999"),
        large.place(large.title.locator("b").inner_text()) * 1.4 - large.on_screen((0, 0)) * 0.4,
    )
    expect(large.title).to_have_text("w1→ w399999")
    expect(large.root.locator(".sbc-found")).to_contain_text("rank 1 of")


def test_the_first_notebook_can_be_followed_as_written(notebook):
    page = notebook("01_start_here")
    run_all(page)
    tea = Explorer(page)
    room = page.locator(".jp-WindowedPanel-outer").bounding_box()
    assert tea.root.bounding_box()["height"] < room["height"] - 40
    tea.keep("sbc-small")
    for _ in range(10):
        tea.button("Take word").click()
    expect(tea.query).to_have_value("today we drink tea and they eat toast with jam then we drink")
    tea.type("today we drink")
    tea.drag(tea.place("coffee"), tea.on_screen((6, 6)))
    expect(tea.title).to_have_text("today we drink→ coffee")

    plane = Explorer(page, 1)
    plane.find("states")
    plane.keep("sbc-addresses")
    box = plane.canvas.bounding_box()
    plane.drag(plane.place("states"), (box["x"] + 30, box["y"] + box["height"] - 30))
    expect(plane.title).to_contain_text("→ states")
    plane.button("Reset words").click()
    assert "1790-Washington" in plane.rows("Matches")[0][2]
    plane.find("liberty")
    assert "liberty" in plane.labels()
    plane.rows("All rules")
    expect(plane.root.locator("tr", has_text="kneser ney").locator("b")).to_have_text("states")
    plane.rows("Candidates")

    # A half-width window with the file browser open, and the dark theme
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(
        "canvas => canvas.getContext('2d').getImageData(1, 1, 1, 1).data[0] < 60",
        arg=plane.canvas.element_handle(),
    )
    plane.keep("sbc-addresses-dark")
    page.set_viewport_size({"width": 683, "height": 1200})
    page.wait_for_function("root => root.offsetWidth < 420", arg=plane.root.element_handle())
    assert Explorer(page, 1).cut_short() == []
    plane.keep("sbc-narrow-dark")
    assert page.locator(".sbc-error").count() == 0


def test_subwords_are_joined_in_the_matches_as_in_the_text(notebook):
    source = """import tokenizers, sbc_lab as lab
model = tokenizers.ByteLevelBPETokenizer()
model.train_from_iterator(["un able"] * 2, vocab_size=400, show_progress=False)
corpus = lab.Corpus("an unstable", tokenizer=tokenizers.Tokenizer.from_str(model.to_str()))
lab.explore(lab.SBC(None, corpus, k=1, rule="vote"), query="s")"""
    page = notebook("subwords", [source])
    run_all(page)
    assert Explorer(page).rows("Matches")[0][:2] == ["an uns", "table"]
