import io

import numpy as np
import pytest
from matplotlib import pyplot, style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import sbc_lab as lab
from sbc_lab.plot.lettering import plain
from sbc_lab.plot.space import marks
from tests.plot.examples import awkward, crowd, labels, part, small


def axes(width=6, height=5):
    return FigureCanvasAgg(Figure((width, height), dpi=72)).figure.add_subplot()


def draw(p, **options):
    return lab.plot.geometry(p, ax=axes(), key=False, **options)


def test_a_worked_example(tea):
    ax = draw(tea.predict("we drink"))
    assert ax.get_aspect() == 1 and ax.get_title() == "we drink  →  tea"
    assert part(ax, "cloud").get_offsets().tolist() == tea.dictionary.vectors.tolist()
    assert part(ax, "cloud").get_array().tolist() == [-9, 128, 112, 90, -33, -4, 3, -124]
    arrows = part(ax, "arrows")
    widths = dict(zip(map(tuple, arrows.segments[:, 1]), arrows.widths, strict=True))
    assert widths[6, 2] == 2 * widths[2, 6] == 2 * widths[3, 3] and len(widths) == 3
    x, y = part(ax, "sum").segments[0, 1]
    assert x / y == pytest.approx(17 / 13) and 0 < x < ax.get_xlim()[1]
    assert part(ax, "star").get_xydata().tolist() == [[6, 2]]
    assert part(ax, "level").get_xydata() @ [17, 13] == pytest.approx([128, 128])
    corners = {(6, 2), (2, 6), (-5, 4), (4, -5), (-5, -3)}
    assert set(map(tuple, part(ax, "hull").get_xy())) == corners
    assert {"tea ×2", "coffee ×1", "s = (17, 13)", "cake", "the", "bread"} <= set(labels(ax))
    assert pyplot.get_fignums() == []


def test_a_tie_a_zero_sum_and_no_prediction_look_different(tea):
    tie, zero, none = (draw(tea.predict(query)) for query in ("coffee with", "cats eat", "jam"))
    assert part(tie, "ties").get_xydata().tolist() == [[2, 6]]
    assert "coffee (tied)" in labels(tie)
    assert part(zero, "unknown").get_xydata().tolist() == [[0, 0]]
    assert {"s = (0, 0)", "fish ×1\n(unknown)"} <= set(labels(zero))
    assert len(part(zero, "sum").segments) == len(part(zero, "level").get_xdata()) == 0
    assert len(part(none, "star").get_xdata()) == len(part(none, "zero").get_xdata()) == 0
    assert none.get_title() == "jam  →  no prediction"


def test_the_chain_ends_at_the_sum_and_each_sector_holds_its_winners_directions(tea):
    ax = draw(tea.predict("drink"), sectors=True, head_to_tail=True)
    chain = part(ax, "chain").segments
    assert chain[1:, 0] == pytest.approx(chain[:-1, 1])
    assert chain[-1, 1] == pytest.approx(part(ax, "sum").segments[0, 1])
    wedges, points = part(ax, "sectors").get_paths(), tea.dictionary.vectors
    winners = [{np.argmax(points @ way) for way in wedge.vertices[2:9]} for wedge in wedges]
    assert sorted(map(list, winners)) == [[1], [2], [4], [6], [7]]


@pytest.mark.parametrize("rule", ["inner", "cosine"])
@pytest.mark.parametrize("dims", [1, 3, 64])
def test_beyond_the_plane_position_is_score(dims, rule):
    sbc = crowd(200, dims)
    p = sbc.predict("w1", rule=rule)
    scores = p.scores.set_index("word")["score"][sbc.dictionary.words]
    ax = draw(p)
    assert np.asarray(part(ax, "cloud").get_offsets())[:, 0] == pytest.approx(scores.to_numpy())
    assert part(ax, "level").get_xdata() == pytest.approx([scores.max()] * 2)
    with pytest.raises(lab.InputError, match="to_plane"):
        draw(p, sectors=True)


def test_a_level_is_drawn_only_where_it_is_true(tea):
    for rule in ("vote", "kneser_ney", lambda match: np.arange(8)):
        assert len(part(draw(tea.predict("drink", rule=rule)), "level").get_xdata()) == 0
    p = tea.predict("we drink", rule="cosine")
    rays = part(draw(p), "level").get_xydata()[::2]
    cosines = rays @ p.direction / np.hypot(*rays.T) / np.hypot(*p.direction)
    assert cosines == pytest.approx([p.scores["score"][0]] * 2)
    ruled_out = part(draw(tea.predict("with", rule="candidates")), "cloud").get_array().mask
    assert np.flatnonzero(~ruled_out).tolist() == [3, 5]


def test_labels_stay_apart_in_a_crowd_at_any_size_and_zoom(large):
    p = large.predict("w1")
    ax = draw(p, sectors=True)
    shown = labels(ax)
    assert 10 < len(shown) < 45 and any(text.split()[0] == p.word for text in shown)
    ax.figure.set_size_inches(3, 3)
    assert len(labels(ax)) > 4
    ax.set(xlim=(1, 1.2), ylim=(1, 1.2))
    assert len(set(labels(ax)) - set(shown)) > 3
    svg = io.BytesIO()
    lab.plot.geometry(p).figure.savefig(svg, format="svg")
    assert len(svg.getvalue()) < 600_000


def test_a_stamped_cloud_looks_like_a_scatter_plot(monkeypatch):
    p, pictures = crowd(3000, 2).predict("w1"), []
    for limit in (0, 10**6):
        monkeypatch.setattr(marks, "CROWD", limit)
        ax = draw(p)
        ax.figure.canvas.draw()
        pixels = np.asarray(ax.figure.canvas.buffer_rgba(), dtype=float)
        pictures.append(pixels.reshape(30, 12, 36, 12, 4).mean(axis=(1, 3)))
    assert np.abs(pictures[0] - pictures[1]).max() < 20


@pytest.mark.parametrize(
    "vectors",
    [
        {"a": (0, 0)},
        {"a": (1, 1), "b": (1, 1)},
        {"a": (1, 0), "b": (-1, 0)},
        {"a": (10**100, 1), "b": (-3, 10**99)},
        {"a": (10**100, 1, 0), "b": (-3, 10**99, 2)},
        {"a": (1e-40, 0.0), "b": (0.0, 2e-40)},
        {"a": (0, 0, 0), "b": (0, 0, 0)},
    ],
)
def test_degenerate_dictionaries(vectors):
    sbc = small(vectors, "go a go b")
    p = sbc.predict("go")
    ax = lab.plot.geometry(p, ax=axes(), head_to_tail=True, sectors=len(vectors["a"]) == 2)
    assert any(text.startswith(p.word) for text in labels(ax))
    assert "a" in labels(lab.plot.dictionary(sbc.dictionary, ax=axes()))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", ["geometry", "scores", "backoff", "dictionary"])
def test_words_stay_text(plot):
    sbc = awkward()
    subject = sbc.dictionary if plot == "dictionary" else sbc.predict(r"$\frac{$ go", k=2)
    ax = getattr(lab.plot, plot)(subject)
    svg = io.StringIO()
    with pyplot.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg, format="svg")
    assert r"$\frac{$" in svg.getvalue()
    ax.figure.savefig(io.BytesIO(), format="png", dpi=50)


def test_a_character_that_cannot_be_drawn_shows_its_code():
    assert plain("ação\x00\U0010ffff") == r"ação\x00\U0010ffff"
    assert plain("abcdef", 6) == "abcdef" and plain("abcdefg", 6) == "abcde…"


def test_a_dark_style_gets_light_ink(tea):
    with style.context("dark_background"):
        ax = draw(tea.predict("drink"))
    assert part(ax, "sum").get_facecolor()[0, :3].min() > 0.9


def test_the_map_marks_the_words_that_can_win(tea, large):
    ax = lab.plot.dictionary(tea.dictionary, ax=axes())
    rows = tea.dictionary.frame.set_index("word").loc[tea.dictionary.reachable]
    assert part(ax, "reachable").get_xydata().tolist() == rows.to_numpy().tolist()
    assert set(tea.dictionary.words) <= set(labels(ax))
    assert "w0" in labels(lab.plot.dictionary(large.dictionary, ax=axes()))


@pytest.mark.parametrize("name", sorted({*lab.plot.__all__} - {"dispersion", "frequency"}))
def test_the_wrong_thing_is_refused_before_a_figure_is_made(name):
    with pytest.raises(lab.InputError, match="takes"):
        getattr(lab.plot, name)("we drink")
    assert pyplot.get_fignums() == []


def test_sectors_claim_nothing_for_another_rule(tea):
    ax = draw(tea.predict("we drink", rule="cosine"), sectors=True)
    named = [text for text in labels(ax) if " wins" in text]
    assert named and all(text.endswith("under inner") for text in named)
    assert part(ax, "sectors").get_facecolor()[:, 0].max() < 0.5  # none is gold


def test_a_pair_has_one_comma():
    assert "s = (2000, −1000)" in labels(draw(small({"a": (2000, -1000)}, "a a").predict("a")))


def test_the_map_marks_and_names_the_words_asked_for(large):
    ax = lab.plot.dictionary(large.dictionary, ax=axes(), words=["w900", "w17"])
    assert part(ax, "chosen").get_xydata().tolist() == large.dictionary.vectors[[900, 17]].tolist()
    assert {text for text in labels(ax) if text.startswith("w")} == {"w900", "w17"}
    assert "w5" in labels(lab.plot.dictionary(crowd(200, 5).dictionary, ax=axes(), words="w5"))
    with pytest.raises(lab.InputError, match="not in the dictionary: 'jam'"):
        lab.plot.dictionary(large.dictionary, words=["w1", "jam"])
    assert pyplot.get_fignums() == []


def test_the_map_closes_in_on_the_words_asked_for(large):
    vectors = large.dictionary.vectors
    near = np.argsort(np.hypot(*(vectors - vectors[900]).T))[:4]
    ax = lab.plot.dictionary(large.dictionary, ax=axes(), words=[f"w{word}" for word in near])
    low, high = np.transpose([ax.get_xlim(), ax.get_ylim()])
    shares = (vectors[near] - low) / (high - low)
    assert shares.min() > 0 and shares.max() < 1 and np.ptp(shares, axis=0).max() > 0.5


def test_a_word_copied_from_the_query_wins_without_a_star(tea):
    p = tea.predict("dear Quill dear Quill dear", rule="blend")
    assert p.word == "Quill" and not len(part(draw(p), "star").get_xydata())
    assert lab.plot.scores(p).get_yticklabels()[0].get_text() == "Quill"


@pytest.mark.parametrize("plot", ["geometry", "dictionary"])
def test_a_predictor_without_vectors_says_what_it_needs(tea, plot):
    sbc = lab.SBC(None, tea.corpus, rule="vote")
    with pytest.raises(lab.InputError, match="vectors"):
        getattr(lab.plot, plot)(sbc.predict("we") if plot == "geometry" else sbc.dictionary)
    assert pyplot.get_fignums() == []


def test_a_subword_shows_its_space():
    corpus = lab.Corpus.from_tokens([["go", " on"]])
    sbc = lab.SBC(lab.Dictionary({" on": (1, 0), "go": (0, 1)}), corpus)
    assert "␣on ×1" in labels(draw(sbc.predict("go")))
