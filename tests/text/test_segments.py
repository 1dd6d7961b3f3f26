import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.text.segments import clip, count_words, segments

TEXTS = st.lists(
    st.sampled_from(["word", " ", " ", "\n", "\r\n\r\n", ". ", "!", "日本", "。", "x" * 90])
    | st.text(max_size=3),
    max_size=80,
).map("".join)


def lumpy(text):
    """Like a real tokenizer, it does not add up over pieces."""
    return math.ceil(len(text) / 3) + text.count(" w")


def pieces(text, spans):
    return [text[start:end] for start, end in spans]


@given(TEXTS, st.integers(2, 30), st.sampled_from([count_words, len, lumpy]))
def test_segments_tile_the_text_within_budget(text, budget, count):
    cut = pieces(text, segments(text, budget, count))
    assert "".join(cut) == text
    assert all(piece and count(piece) <= budget for piece in cut)


@given(TEXTS, st.integers(0, 30), st.sampled_from([count_words, lumpy]), st.booleans())
def test_a_clip_is_an_end_within_budget(text, budget, count, keep_end):
    kept = clip(text, budget, count, keep_end=keep_end)
    assert count(kept) <= budget
    assert (text.endswith if keep_end else text.startswith)(kept)
    assert kept == text or count(text) > budget


def test_a_clip_keeps_whole_words():
    assert clip("one two three", 9, len) == "one two"
    assert clip("one two three", 7, len, keep_end=True) == "three"


def test_cuts_fall_at_paragraphs_and_else_at_sentences():
    text = "A b c. D e.\n\nF g. H i j.\n\nK l m no. O p q rs. S t uv."
    assert pieces(text, segments(text, 8, count_words)) == [
        "A b c. D e.\n\n",
        "F g. H i j.\n\n",
        "K l m no. ",
        "O p q rs. S t uv.",
    ]


@pytest.mark.parametrize("text", ["word " * 1000, "x" * 40_000, "語" * 1000])
def test_text_without_boundaries_fills_its_segments(text):
    assert [count_words(p) for p in pieces(text, segments(text, 100, count_words))] == [100] * 10


def test_a_long_table_is_cut_between_its_rows():
    text = "".join(f"| Boat {n}. A sloop | {n} |\n" for n in range(9))
    assert [piece.count("\n") for piece in pieces(text, segments(text, 25, count_words))] == [3] * 3


@given(TEXTS)
def test_words_are_counted_alike_beside_an_unspaced_script(text):
    assert count_words(text + "語") == count_words(text) + 1


def test_a_budget_below_one_character_is_refused():
    with pytest.raises(lab.InputError, match="cannot hold the character 'a'"):
        segments("abc", 1, lambda text: 2 * len(text))
