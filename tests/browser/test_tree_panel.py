"""The tree panel and the start panel in JupyterLab, and the notebook that is saved with them."""

import json
import re

import pytest

from tests.browser.conftest import keep, menu, run_all
from tests.plot.examples import CHAPTERS, book

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect
TREE = f"import sbc_lab as lab\n\ntree = lab.MemWalker().build({book()!r}, segment_tokens=30)"
BARS = """
import pathlib, time
from sbc_lab.common.progress import progress

def waiting():
    while not pathlib.Path("seen").exists():
        yield time.sleep(0.05)

import os; os.environ.pop("SBC_LAB_PROGRESS", None)
for _ in progress(waiting(), "Counting"):
    pass
"""


def ask(panel, question):
    panel.get_by_label("Question").fill(question)
    panel.get_by_label("Question").press("Enter")
    expect(panel.locator(".sbc-asked")).to_have_text(question)


def upload(place, files):
    with place.page.expect_file_chooser() as chooser:
        place.get_by_role("button", name=re.compile("^Upload (texts|vectors)$")).click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )


def test_a_walk_leaves_nothing_of_the_one_before(notebook):
    slow = "lab.widgets.tree.explorer._PATIENCE = -1  # every step is drawn"
    walker = 'lab.MemWalker(strategy="paper", max_steps=60)'
    page = notebook(
        "long_walk", [TREE, f"panel = lab.explore(tree, walker={walker})\n{slow}\npanel"]
    )
    run_all(page)
    panel = page.locator(".sbc-panel")
    picture = panel.locator(".sbc-tree-picture")
    ask(panel, "What is in house0?")
    expect(panel.locator("mark").first).to_contain_text("house0")
    alone = picture.inner_html()
    ask(panel, "What is crop35?")
    expect(panel.locator(".sbc-verdict")).to_contain_text("crop35 beside")
    assert picture.locator('.sbc-arrow[data-kind="retreat"]').count() > 3
    ask(panel, "What is in house0?")
    expect(panel.locator("mark").first).to_contain_text("house0")
    assert picture.inner_html() == alone


def test_a_reloaded_page_gets_the_contents_from_the_kernel_again(notebook):
    page = notebook("reloaded", [TREE, 'lab.explore(tree, question="Who grows barley?")'])
    run_all(page)
    expect(page.locator(".sbc-asked")).to_have_text("Who grows barley?")
    with page.expect_response(lambda r: r.request.method == "PUT" and "reloaded.ipynb" in r.url):
        menu(page, "File", "Save Notebook")
    page.reload()
    expect(page.locator(".sbc-asked")).to_have_text("Who grows barley?")
    ask(page.locator(".sbc-panel"), "What is in house0?")


def test_a_panel_shows_while_a_later_cell_keeps_the_kernel_busy(notebook):
    cells = [
        TREE,
        'lab.explore(tree, question="Who grows barley?")',
        "import time; time.sleep(600)",
    ]
    page = notebook("busy", cells)
    menu(page, "Run", "Run All Cells")
    expect(page.locator(".sbc-asked")).to_have_text("Who grows barley?")


def test_the_boxes_the_keys_and_a_kernel_that_is_gone(notebook):
    page = notebook("asking", [TREE, "lab.explore(tree)"], color_scheme="dark")
    run_all(page)
    panel = page.locator(".sbc-panel")
    expect(panel.locator(".sbc-outline summary")).to_have_text(CHAPTERS)
    panel.get_by_label("Within").fill(CHAPTERS[2])
    ask(panel, "Who grows barley?")
    expect(panel.locator("mark").first).to_contain_text("boatman")
    panel.get_by_label("Options").fill("miller, boatman")
    panel.get_by_role("button", name="Ask").click()
    expect(panel.locator(".sbc-error")).to_contain_text("Put | between")
    panel.locator(".sbc-tree-picture").press("ArrowUp")
    expect(panel.get_by_role("heading", name="Summary")).to_be_visible()
    expect(panel.locator(".sbc-tree-picture")).to_be_focused()
    menu(page, "Kernel", "Shut Down Kernel")
    expect(panel).to_contain_text("The kernel is gone")
    expect(panel.get_by_role("button", name="Ask")).to_be_disabled()
    panel.get_by_role("slider").press("Home")
    expect(panel).to_contain_text("No step has been taken")


def test_a_saved_notebook_reopens_clean(notebook, server):
    panels = ['lab.explore(tree, question="When was the weir mended?")', "lab.explore()"]
    page = notebook("saved", [BARS, TREE, *panels])
    menu(page, "Run", "Run All Cells")
    expect(page.locator(".jp-OutputArea").first).to_contain_text("Counting: ")
    (server[1] / "seen").touch()
    expect(page.locator(".sbc-stand-in img")).to_have_count(1)
    expect(page.locator(".sbc-stand-in")).to_have_count(2)
    expect(page.locator(".jp-OutputArea").first).to_have_text("")
    with page.expect_response(lambda r: r.request.method == "PUT" and "saved.ipynb" in r.url):
        menu(page, "File", "Save Notebook")
    saved = (server[1] / "saved.ipynb").read_text("utf-8")
    assert [output["data"] for output in json.loads(saved)["cells"][0]["outputs"]] == [{}]
    (server[1] / "reopened.ipynb").write_text(saved, "utf-8")
    page = notebook("reopened")
    expect(page.locator(".sbc-stand-in img")).to_be_visible()
    expect(page.locator(".sbc-stand-in b")).to_have_text("When was the weir mended?")
    expect(page.get_by_text("To use the explorer").filter(visible=True)).to_have_count(2)
    expect(page.get_by_text("Error displaying widget").filter(visible=True)).to_have_count(0)
    # On another person's machine the notebook is not trusted, and its styles are dropped.
    (server[1] / "untrusted.ipynb").write_text(saved.replace("Counting", "Changed"), "utf-8")
    page = notebook("untrusted")
    expect(page.locator(".sbc-stand-in img")).not_to_have_js_property("naturalWidth", 0)
    expect(page.get_by_text("To use the explorer").filter(visible=True)).to_have_count(2)
    expect(page.locator(".sbc-stand-in style")).to_have_count(0)
    expect(page.get_by_text("Error displaying widget")).to_have_count(0)


def test_own_files_in_notebook_05(notebook, server):
    page = notebook("05_your_own_data")
    run_all(page)
    panel = page.locator(".sbc-panel").first
    texts, vectors = panel.locator(".sbc-texts"), panel.locator(".sbc-vectors")
    numbers = b"2519370 2\nthe 0.5 1\nweir 1 0.25\nbarley -1 2\n"
    upload(texts, {"mill.txt": book().encode("utf-16")})
    expect(texts).to_contain_text("In use: mill.txt")
    expect(panel).to_contain_text(str(server[1] / "uploads"))
    keep(panel, "start")
    upload(texts, {"wiki.en.vec": numbers})
    expect(texts).to_contain_text("holds word vectors")
    expect(texts).to_contain_text("Still in use: mill.txt")
    panel.get_by_role("button", name="Ask questions").click()
    ask(panel, "When was the weir mended?")
    expect(panel.locator("mark").first).to_contain_text("April")
    keep(panel, "start-tree")
    panel.evaluate("panel => panel.style.width = '315px'")
    page.wait_for_function(
        """() => [...document.querySelectorAll(".sbc-panel, .sbc-panel .widget-box")]
            .every((box) => box.scrollWidth <= box.clientWidth)"""
    )
    keep(panel, "start-tree-narrow")
    upload(vectors, {"wiki.en.vec": numbers})
    expect(vectors).to_contain_text("In use: wiki.en.vec (3 words, 2 dimensions)")
    panel.get_by_role("button", name="Predict words").click()
    expect(panel.locator(".sbc-panel canvas").first).to_be_visible()
    run_all(page)
    expect(texts).to_contain_text("In use: mill.txt")
    assert (server[1].parent / "indexes" / "harbour").is_dir()
    ferry = "Паром уходит в семь часов, и лодка идёт за ним."
    upload(texts, {"ferry.txt": ferry.encode("cp1251")})
    expect(texts).to_contain_text("In use: ferry.txt")
    texts.get_by_label("Encoding").select_option(label="UTF-8")
    expect(texts).to_contain_text("the Encoding menu")
    texts.get_by_label("Encoding").select_option("Cyrillic (cp1251)")
    expect(texts).to_contain_text("In use: ferry.txt")
    panel.get_by_role("button", name="Ask questions").click()
    expect(panel.get_by_label("Question")).to_be_visible()
    menu(page, "Kernel", "Shut Down Kernel")
    expect(panel.get_by_text("The kernel is gone")).to_have_count(2)
    expect(panel.get_by_text("The kernel is gone").filter(visible=True)).to_have_count(1)
    expect(texts.get_by_role("button")).to_be_disabled()


def test_a_large_upload_comes_in_pieces_and_says_how_far_it_is(notebook, tmp_path):
    """The kernel holds back its answer to the second piece while the file "hold" is there."""
    source = f"""import os, time, sbc_lab as lab
os.chdir({str(tmp_path)!r})
start, sizes = lab.explore(), []
button = start._texts.upload
def note(_button, _piece, buffers):
    sizes.append(sum(map(len, buffers)))
    open("largest", "w").write(str(max(sizes)))
    while len(sizes) == 2 and os.path.exists("hold"):
        time.sleep(0.02)
button.on_msg(button._received, remove=True)
button.on_msg(note)
button.on_msg(button._received)
start"""
    page = notebook("upload", [source])
    run_all(page)
    texts = page.locator(".sbc-texts")
    large = "".join(f"Line {n:07} ends.\n" for n in range(650_000)).encode()
    files = {"large.txt": large, "empty.txt": b"", "small.txt": b"The ferry left."}
    (tmp_path / "hold").touch()
    upload(texts, files)
    expect(texts.get_by_role("button")).to_have_text("Uploading… 32%")
    (tmp_path / "hold").unlink()
    expect(texts).to_contain_text("In use: large.txt")
    kept = {path.name: path.read_bytes() for path in (tmp_path / "uploads" / "texts").iterdir()}
    assert kept == files
    assert int((tmp_path / "largest").read_text()) < 10_000_000 < len(large)  # Jupyter's own limit
    expect(texts.get_by_role("button")).to_have_text("Upload texts")
