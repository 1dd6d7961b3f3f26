"""The explorer's picture and layout. A page has the same view as a notebook, and opens sooner."""

import numpy as np
import pytest

import sbc_lab as lab
from tests.browser.sbc import TEA, Explorer, expect
from tests.plot.examples import crowd, small

pytestmark = pytest.mark.browser
GOLD, TABS = (0xF7, 0xD3, 0x27), ["Candidates", "Scores", "Back-off", "Matches", "All rules"]


@pytest.fixture
def opened(offline, tmp_path):
    def page(sbc, query, **look):
        path = lab.explore(sbc, query=query).to_html(tmp_path / "page.html")
        return Explorer(offline(path, **look))

    return page


@pytest.fixture
def tea(opened):
    return opened(lab.read_problem(TEA).sbc, "we drink")


@pytest.fixture
def cloud(opened):
    return opened(crowd(26_000, 2), "w1")


def test_dragging_a_word_changes_the_prediction_and_names_it(tea):
    assert tea.colour(tea.place("tea")) == GOLD
    origin = tea.on_screen((0, 0))
    tea.drag(tea.place("coffee"), tea.on_screen((5, 7)))
    expect(tea.title).to_have_text("we drink→ coffee")
    expect(tea.root).to_contain_text("Moved: coffee")
    assert {"coffee ×1 (moved)", "s = (20, 14)"} <= set(tea.labels())
    assert tea.colour(tea.on_screen((5, 7))) == GOLD
    assert tea.on_screen((0, 0)) == pytest.approx(origin)
    tea.button("Reset words").click()
    expect(tea.title).to_have_text("we drink→ tea")


def test_a_click_or_a_drag_with_shift_moves_no_word(tea):
    start = tea.place("cake")
    tea.mouse.move(*start)
    expect(tea.root.locator(".sbc-tip")).to_contain_text("cake, score −4")
    tea.page.keyboard.down("Shift")
    tea.drag(start, start + np.array([40, 20]))
    tea.page.keyboard.up("Shift")
    assert tea.place("cake") == pytest.approx(start + np.array([40, 20]), abs=1)
    tea.mouse.click(*tea.place("cake"))
    expect(tea.finder).to_have_value("cake")
    assert tea.point("cake") == [-1, 1]
    expect(tea.button("Reset words")).to_be_hidden()


def test_a_drag_in_the_cloud_pans_until_a_word_is_picked(cloud):
    for word in ("w1", "w2", "w500"):  # two that have a label, and one of the crowd
        point, start = cloud.point(word), cloud.place(word)
        cloud.drag(start, start + np.array([20, -10]))
        assert cloud.point(word) == point
        assert cloud.place(word) == pytest.approx(start + np.array([20, -10]), abs=1)
    expect(cloud.button("Reset words")).to_be_hidden()
    cloud.find("w500")
    origin = cloud.on_screen((0, 0))
    cloud.drag(cloud.place("w500"), origin + np.array([90, 0]))
    assert cloud.place("w500") == pytest.approx(origin + np.array([90, 0]), abs=1)
    expect(cloud.root).to_contain_text("Moved: w500")


def test_a_winner_out_of_view_has_a_pointer_and_a_found_word_comes_into_view(cloud):
    pointer, winner = cloud.root.locator(".sbc-pointer"), cloud.title.locator("b").inner_text()
    expect(pointer).to_be_hidden()
    before = set(cloud.labels())
    cloud.canvas.focus()
    cloud.mouse.move(*cloud.on_screen((0, 0)))
    for _ in range(5):
        cloud.mouse.wheel(0, -300)
    expect(pointer).to_contain_text(f"★ {winner} ")
    assert len(set(cloud.labels()) - before) > 5
    assert not cloud.picture("p.camera.shows(p.placeOf(20000))")
    cloud.find("w20000")
    assert "w20000" in cloud.labels()
    cloud.root.get_by_role("button", name="rank").click()
    expect(cloud.root.locator(".sbc-sought")).to_contain_text("w20000")
    pointer.click()
    expect(pointer).to_be_hidden()
    assert cloud.colour(cloud.place(winner)) == GOLD


def test_the_wheel_scrolls_the_page_unless_ctrl_is_held_or_the_picture_has_focus(tea):
    tea.page.evaluate("document.body.style.paddingBottom = '2000px'")
    scale = tea.picture("p.camera.scale")
    tea.mouse.move(*tea.on_screen((0, 0)))
    tea.mouse.wheel(0, 50)
    tea.page.wait_for_function("scrollY === 50")
    assert tea.picture("p.camera.scale") == scale
    tea.page.keyboard.down("Control")
    tea.mouse.wheel(0, 100)
    tea.page.keyboard.up("Control")
    assert tea.picture("p.camera.scale") == pytest.approx(scale / 1.25)
    assert tea.page.evaluate("scrollY") == 50


def test_labels_never_overlap(cloud):
    cloud.control("Sectors").check()
    cloud.control("Head to tail").check()
    boxes = np.array(cloud.picture("p.labels.map(l => [l.left, l.top, l.width, l.height])"))
    low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    assert ((low[:, None] < high) & (low < high[:, None])).all(axis=2).sum() == len(boxes) > 8


def test_it_works_from_the_keyboard(tea):
    keys = tea.page.keyboard
    tea.query.focus()
    for key in ("Tab", "Enter"):
        keys.press(key)
    expect(tea.query).to_have_value("we drink tea")
    for key in ("Tab", "Enter"):
        keys.press(key)
    expect(tea.query).to_have_value("we drink")
    tea.control("K").press("ArrowLeft")
    expect(tea.title.locator(".sbc-context")).to_have_text("drink")
    tea.root.get_by_role("tab", name="Candidates").press("ArrowRight")
    expect(tea.root.locator("th", has_text="rank")).to_be_visible()
    tea.find("cake")
    start = tea.place("cake")
    tea.canvas.press("ArrowLeft")
    assert tea.place("cake") - start == pytest.approx([40, 0])
    for key in ("+", "0"):
        keys.press(key)
    assert tea.place("cake") == pytest.approx(start)
    for key in ("Shift+ArrowRight", "Shift+ArrowUp"):
        keys.press(key)
        tea.settle()
    assert tea.point("cake") == [0, 2]


def test_typing_is_one_step_of_undo_and_keeps_the_others(tea):
    tea.button("Take word").click()
    tea.rows("Scores")
    tea.button("Add “coffee” to the query").click()
    expect(tea.query).to_have_value("we drink tea coffee")
    tea.query.press("End")
    tea.query.press_sequentially(" with")
    tea.settle()
    tea.control("Examples").select_option(index=1)
    tea.settle()
    for text in ("we drink tea coffee with", "we drink tea coffee", "we drink tea", "we drink"):
        tea.button("Undo").click()
        expect(tea.query).to_have_value(text)
    expect(tea.button("Undo")).to_be_disabled()


@pytest.mark.parametrize("width", [315, 500, 780, 1200])
def test_it_fits_any_width_and_cuts_no_number_short(opened, width):
    long = "counterrevolutionaries"
    vectors = {"go": (-987, 1), long: (-1000, -999), "b": (1000, -1000), "c": (998, 997)}
    explorer = opened(small(vectors, f"go {long} " * 12_345), f"{long} go", width=width + 16)
    assert explorer.root.bounding_box()["width"] <= width
    assert explorer.query.bounding_box()["width"] > 270
    assert explorer.rows("Scores")[0][2] == f"{12_344 * (1000**2 + 999**2):,}"
    explorer.find(long)
    for tab in TABS:
        explorer.rows(tab)
        assert explorer.cut_short() == [], tab
    assert any(label.startswith(long) for label in explorer.labels())


def test_a_bar_gets_shorter_before_a_word_is_broken(opened):
    vectors = {"go": (1, 1), "interrupted": (-46, -10), "b": (-900, -800)}
    explorer = opened(small(vectors, "go interrupted " * 5), "go", width=950)
    assert explorer.root.locator("td b").evaluate("word => word.getClientRects().length") == 1


def test_it_follows_a_change_of_theme(tea):
    blank = tea.on_screen((-6.3, 2.2))
    assert min(tea.colour(blank)) > 240
    tea.page.emulate_media(color_scheme="dark")
    tea.page.wait_for_function(
        "document.querySelector('canvas').getContext('2d').getImageData(1, 1, 1, 1).data[0] < 60"
    )
    assert max(tea.colour(blank)) < 40


@pytest.mark.parametrize(
    "change",
    [
        "document.body.dataset.jpThemeLight = 'false'",  # JupyterLab
        "document.body.classList.add('vscode-dark')",
        "document.documentElement.setAttribute('theme', 'dark')",  # Colab
        "document.head.innerHTML += '<style>* {--jp-layout-color0: #111}</style>'",
    ],
)
def test_it_follows_a_theme_that_changes_while_the_page_is_hidden(tea, change):
    """JupyterLab hides the page for less than a frame while it changes the theme."""
    tea.root.evaluate(
        f"""root => {{
          {change};
          root.style.display = "none";
          root.offsetWidth;
          root.style.display = "";
        }}"""
    )
    tea.settle()
    assert max(tea.colour(tea.on_screen((-6.3, 2.2)))) < 40


@pytest.mark.parametrize(
    "vectors",
    [{"a": (0, 0)}, {"a": (1, 1), "b": (1, 1)}, {"a": (1, 0), "b": (-1, 0)}, {"a": (0, 0, 0)}],
)
def test_degenerate_dictionaries_are_drawn_and_can_be_dragged(opened, vectors):
    explorer = opened(small(vectors, "go a go b"), "go")
    explorer.control("Head to tail").check()
    if len(vectors["a"]) == 2:
        explorer.control("Sectors").check()
    assert "a ×1" in explorer.labels()
    explorer.find("a")
    explorer.drag(explorer.place("a"), explorer.place("a") + np.array([-30, 150]))
    assert any(label.startswith("a ×1") for label in explorer.labels())
