"""The tree panel on some PDFs, as an analyst would use it on a small laptop."""

import pytest

import sbc_lab as lab
from tests.browser.conftest import keep, run_all
from tests.browser.test_tree_panel import ask
from tests.memwalker.conftest import REPORTS

expect = pytest.importorskip("playwright.sync_api").expect
CELLS = [
    f"import sbc_lab as lab\n\ntree = lab.MemWalker().build(lab.read_documents({str(REPORTS)!r}))",
    "lab.explore(tree)",
]


@pytest.mark.browser
def test_a_thread_its_page_and_saving(notebook, server):
    page = notebook("library", CELLS)
    run_all(page)
    panel = page.locator(".sbc-panel")
    ask(panel, "Where was the Petrel built?")
    ask(panel, "Who commands her?")
    expect(panel.locator(".sbc-understood")).to_contain_text("Who commands the Petrel?")
    told, drawn = (panel.locator(part).bounding_box() for part in (".sbc-told", ".sbc-drawn"))
    assert told["x"] < drawn["x"] and told["width"] > 1.5 * drawn["width"]
    assert panel.bounding_box()["height"] < page.locator(".jp-Notebook").bounding_box()["height"]
    keep(panel, "tree-answer")
    panel.get_by_role("button", name="See the page").first.click()
    expect(panel.locator(".sbc-sheet img")).to_have_js_property("naturalHeight", 1500)
    expect(panel.get_by_label("Passage")).to_contain_text("page 3 (printed 2)")
    keep(panel, "tree-explorer")
    panel.get_by_label("Thread").get_by_role("button").first.click()
    expect(panel.locator(".sbc-asked")).to_have_text("Where was the Petrel built?")
    panel.get_by_role("button", name="Start afresh").click()
    expect(panel.locator(".sbc-verdict")).to_contain_text("Ask a question")
    expect(panel.get_by_label("File name")).to_be_hidden()
    panel.get_by_role("button", name="Save…").click()
    panel.get_by_label("File name").fill("kept")
    panel.get_by_role("button", name="Save the tree").click()
    expect(panel.locator(".sbc-status")).to_contain_text("kept.json")
    assert len(lab.MemoryTree.load(server[1] / "kept.json").documents) == 3


@pytest.mark.browser
def test_a_page_with_no_kernel_shows_the_cited_page(offline, tmp_path):
    panel = lab.explore(lab.MemWalker().build(REPORTS), question="Who commands the Skua?")
    page = offline(panel.to_html(tmp_path / "walks.html"))
    page.get_by_role("tab", name="Page").click()
    expect(page.locator(".sbc-sheet img")).to_have_js_property("naturalHeight", 1500)
    page.get_by_label("Passage").select_option(index=1)
    expect(page.get_by_role("tabpanel")).to_contain_text("only the pages that its answers cite")


@pytest.mark.llm
def test_a_local_model_is_chosen_in_the_panel(notebook):
    page = notebook("chosen_model", CELLS)
    run_all(page)
    panel = page.locator(".sbc-panel")
    panel.get_by_role("button", name="Reader…").click()
    panel.get_by_label("Kind of reader").select_option("local")
    panel.get_by_label("Model", exact=True).fill("google/flan-t5-base")
    panel.get_by_role("button", name="Use").click()
    expect(panel.locator(".sbc-status")).to_contain_text("Now reading with", timeout=600_000)
    ask(panel, "Where was the Petrel built?")
    expect(panel.locator(".sbc-verdict b")).to_have_text("Tarn Holm", timeout=180_000)
    ask(panel, "Who commands her?")
    expect(panel.locator(".sbc-verdict b")).to_contain_text("senior master", timeout=180_000)
    expect(panel.locator(".sbc-verdict")).to_contain_text("flan-t5-base")
    keep(panel, "tree-model")
