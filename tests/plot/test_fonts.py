import matplotlib.style
import pytest
from matplotlib.text import Text

import sbc_lab as lab
from tests.memwalker.conftest import REPORTS
from tests.plot.examples import book, labels

HELD_OUT = "we drink tea with milk the cats"


def walk():
    walker = lab.MemWalker()
    return walker.ask(walker.build(book()), "When was the weir mended?")


def passage():
    return lab.MemWalker().summarize(lab.MemWalker().build(REPORTS / "ferries.pdf")).passages[0]


def years():
    return lab.Corpus([{"text": "we drink tea", "year": year} for year in (1900, 1901)])


PLOTS = {
    "attention": lambda tea: [tea.predict("we drink")],
    "frequency": lambda _: [years(), ["tea"]],
    "page": lambda _: [passage()],
    "backoff": lambda tea: [tea.predict("we drink")],
    "comparison": lambda tea: [tea.evaluate(HELD_OUT)],
    "dictionary": lambda tea: [tea.dictionary],
    "dispersion": lambda tea: [tea.corpus, ["tea", "we drink"]],
    "geometry": lambda tea: [tea.predict("we drink")],
    "scores": lambda tea: [tea.predict("we drink")],
    "surprisal": lambda tea: [tea.score(HELD_OUT, rule="kneser_ney")],
    "walk": lambda _: [walk()],
}


def sizes(ax):
    labels(ax)
    texts = (text for text in ax.figure.findobj(Text) if text.get_visible() and text.get_text())
    return [text.get_fontsize() for text in texts]


@pytest.mark.parametrize("name", lab.plot.__all__)
@pytest.mark.parametrize("style", ["seaborn-v0_8-poster", {"font.size": 16}], ids=["poster", "16"])
def test_all_text_follows_the_style(tea, name, style):
    draw, arguments = getattr(lab.plot, name), PLOTS[name](tea)
    usual = min(sizes(draw(*arguments)))
    with matplotlib.style.context(style):
        ax = draw(*arguments)
    assert min(sizes(ax)) >= 1.59 * usual
    assert ax.title.get_fontsize() == pytest.approx(19.2)
