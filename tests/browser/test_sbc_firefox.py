"""The page of `panel.to_html` in Firefox."""

import itertools
import json

import pytest

import sbc_lab as lab
from tests.browser.conftest import keep
from tests.browser.firefox import firefox
from tests.browser.sbc import ASK, TEA
from tests.plot.examples import crowd

pytestmark = pytest.mark.browser

ROOT, CANVAS = 'document.querySelector(".sbc-space")', 'document.querySelector("canvas")'
TITLE = 'document.querySelector(".sbc-title")?.textContent'


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def opened(tab, tmp_path):
    def page(sbc, query):
        tab.open(lab.explore(sbc, query=query).to_html(tmp_path / "page.html"))
        tab.wait_for(f"{CANVAS}?.picture.labels.length")
        return tab

    yield page
    assert tab.errors == []


def on_screen(tab, point):
    box = tab.evaluate(f"{CANVAS}.getBoundingClientRect()")
    left, top = tab.evaluate(f"{CANVAS}.picture.camera.toScreen({point})")
    return box["x"] + left, box["y"] + top


def test_a_word_is_drawn_dragged_and_typed(opened):
    tab = opened(lab.read_problem(TEA).sbc, "we drink")
    place = f"...{CANVAS}.picture.camera.toScreen([6, 2])"
    pixel = tab.evaluate(f"[...{CANVAS}.getContext('2d').getImageData({place}, 1, 1).data]")
    assert pixel == [0xF7, 0xD3, 0x27, 255]  # the winner's star
    tab.drag(on_screen(tab, [2, 6]), on_screen(tab, [5, 7]))
    tab.wait_for(f"{TITLE} === 'we drink→ coffee'")
    scale = tab.evaluate(f"{CANVAS}.picture.camera.scale")
    tab.scroll(on_screen(tab, [0, 0]), 100)
    tab.wait_for(f"{CANVAS}.picture.camera.scale < {scale}")
    tab.evaluate("document.querySelector('[aria-label=Query]').select()")
    tab.type("Cats drink")
    tab.wait_for(f"{TITLE} === 'Cats drink→ coffee'")
    assert "but “cats” is" in tab.evaluate(f"{ROOT}.textContent")
    keep(tab, "sbc-firefox")


@pytest.mark.parametrize("dims", [2, 6])
def test_the_answers_are_pythons(opened, dims):
    sbc = crowd(3000, dims)
    tab = opened(sbc, "w1")
    tab.evaluate(f"{ROOT}.querySelectorAll('[role=tab]')[1].click()")
    cases = list(itertools.product(["w1", "w2 w1", "new", ""], (1, "longest"), ("inner", "vote")))
    answers = tab.evaluate(f"await ({ASK})({ROOT}, {json.dumps(cases)})")
    for (query, k, rule), answer in zip(cases, answers, strict=True):
        p = sbc.predict(query, k=k, rule=rule)
        assert answer == [p.word, p.explanation, list(p.scores["word"][:10])]
    keep(tab, f"sbc-firefox-{dims}")
