import io

import pytest

import sbc_lab as lab
from sbc_lab.memwalker.walk.result import Step
from sbc_lab.plot.walks.scene import at_the_end, walk_scene
from sbc_lab.plot.walks.strip import Strip
from tests.plot.examples import CHAPTERS, TWO_HOPS, WEAK, book, labels, part, village


def parts(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


@pytest.mark.parametrize("houses", [1, 10, 1000])
def test_every_step_is_numbered_and_the_strip_shows_what_was_read(houses):
    text, walker = village(houses), lab.MemWalker(encoder=None)
    tree = walker.build(text, segment_tokens=20)
    walk = walker.ask(tree, f"Who grows crop{houses // 2}?")
    ax = lab.plot.walk(walk)
    assert {str(step) for step in walk.steps["step"]} <= set(labels(ax))
    last, read = walk.steps.iloc[-1], part(ax, "read")
    assert read.get_x() == pytest.approx(last["start"] / len(text))
    assert read.get_width() == pytest.approx((last["end"] - last["start"]) / len(text))
    nodes = part(ax, "nodes").get_offsets()
    assert len(nodes) == len(tree.frame) >= houses
    assert part(ax, "answer").get_xydata().tolist() == [nodes[last["node"]].tolist()]
    ax.figure.savefig(io.BytesIO(), format="svg")


def test_retreats_and_a_walk_with_no_answer():
    walker = lab.MemWalker(strategy="paper", max_steps=12)
    walk = walker.ask(walker.build(village(200), segment_tokens=40), r"crop131 $^$?")
    ax = lab.plot.walk(walk)
    counts = walk.steps["action"].value_counts()
    assert len(parts(ax, "retreat")) == counts["back"] > 0
    assert len(parts(ax, "descent")) == counts["descend"]
    assert not parts(ax, "answer")
    verdict, *ranges = sorted(labels(ax), key=len, reverse=True)
    assert verdict == "No answer: the budget of steps was spent."
    assert sorted(int(end) for text in ranges for end in text.split("–")) == list(range(1, 13))


@pytest.fixture(scope="module")
def ask():
    walker = lab.MemWalker()
    tree = walker.build(book(), segment_tokens=60)
    return lambda question, **options: walker.ask(tree, question, **options)


def test_the_strip_names_the_sections(ask):
    ax = lab.plot.walk(ask("When was the weir mended?"))
    assert {"I. The Mill", "II. The Weir", "III. The Ferry", CHAPTERS[1]} <= set(labels(ax))


def test_the_strip_names_documents_and_opens_a_section_that_holds_the_rest(tmp_path):
    parts = "".join(f"## {name}\n\n{village(5)}\n\n" for name in ("Tides", "Berths"))
    (tmp_path / "a.md").write_text(f"# Harbour\n\n{parts}")
    (tmp_path / "b.txt").write_text(village(5))
    tree = lab.MemWalker().build(lab.read_documents(tmp_path))
    assert [band.name for band in Strip(tree).bands] == ["Tides", "Berths", "b.txt"]


def test_a_link_is_a_jump_that_names_its_word(ask):
    walk = ask(TWO_HOPS)
    links = [step for step in walk.trail if step.action == "link"]
    ax = lab.plot.walk(walk)
    assert len(parts(ax, "link")) == len(links) > 0
    assert f"{links[0].step} “{links[0].via}”" in labels(ax)


def test_a_weak_answer_names_its_missing_words_and_has_no_star(ask):
    walk = ask(WEAK, guess=True)
    ax = lab.plot.walk(walk)
    assert walk.weak and ", ".join(walk.missing) in ax.texts[-1].get_text()
    assert parts(ax, "weak answer") and all(line.get_marker() != "*" for line in ax.lines)


def test_the_scene_holds_the_picture_after_each_step():
    walker = lab.MemWalker(strategy="paper", max_steps=6)
    tree = walker.build(village(20), segment_tokens=40)
    steps = walker.ask(tree, "What is in house13?").trail
    whole = walk_scene(tree, Strip(tree), steps)
    for count in range(len(steps) + 1):
        so_far = walk_scene(tree, Strip(tree), steps[:count])
        shown = {(m.kind, m.node) for m in whole.marks if m.since <= count < m.until}
        assert shown == {(m.kind, m.node) for m in at_the_end(so_far.marks)}
        assert whole.captions[count] == so_far.captions[-1]


def test_the_heading_gives_a_row_with_its_columns():
    rows = "".join(f"| Boat{n} | {n} | {3 * n} |\n" for n in range(80))
    walker = lab.MemWalker()
    walk = walker.ask(walker.build(f"| Name | Berth | Fee |\n{rows}"), "What is the fee of Boat57?")
    assert "Name: Boat57; Berth: 57; Fee: 171." in lab.plot.walk(walk).texts[-1].get_text()


def test_links_by_one_word_name_it_once_above_the_widest_arc(ask):
    walk = ask(TWO_HOPS)
    steps = [
        Step(number, 0, "leaf", "evidence", "link", target=leaf, via="Venn")
        for number, leaf in enumerate((3, 8, 6), start=1)
    ]
    arrows = walk_scene(walk.tree, Strip(walk.tree), steps).arrows
    after = [{a.label for a in arrows if a.since <= count < a.until} for count in (1, 2, 3)]
    assert after == [{"1 “Venn”"}, {"1", "2 “Venn”"}, {"1", "2 “Venn”", "3"}]
    ax = lab.plot.walk(walk)
    word = next(text for text in labels(ax) if "“" in text)
    box = next(text for text in ax.texts if text.get_text() == word).get_window_extent()
    for link in parts(ax, "link"):
        assert not link.get_transform().transform_path(link.get_path()).intersects_bbox(box, False)
