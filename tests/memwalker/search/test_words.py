"""Terms, BM25, and the words that decide."""

import numpy as np
import pytest

import sbc_lab as lab
from sbc_lab.memwalker.search.terms import content_terms
from sbc_lab.memwalker.search.words import WordIndex
from tests.memwalker.conftest import ROOMS, ask

BOTH_SEARCHES = pytest.mark.parametrize("search", [{}, {"encoder": None}], ids=["meaning", "words"])


def test_terms_are_stemmed_and_folded():
    found = content_terms("The Café's dogs were running to 東京")
    assert found == ["cafe", "dog", "run", "東", "京"]


def test_bm25_agrees_with_the_bm25s_library():
    bm25s = pytest.importorskip("bm25s")
    texts = [*ROOMS, "Cider, cider and more cider, in a kettle."]
    asked = content_terms("cider kettle holds")
    peer = bm25s.BM25(k1=1.2, b=0.75)
    peer.index(list(map(content_terms, texts)), show_progress=False)
    expected = 2.2 * peer.get_scores(asked)  # it leaves out the factor k1 + 1
    np.testing.assert_allclose(sum(map(WordIndex(texts).bm25, asked)), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("question", "worse", "better"),
    [
        ("red fox", "Red sky. Old tree. Sly fox.", "Fox red. Old tree. Sly sky."),
        ("red fox", "A fox, red.", "A red fox."),
        ("When did the mill burn?", "The mill burned in anger.", "The mill burned in 1911."),
        ("How many mills?", "Mills: several.", "Mills: seven."),
        ("mayor of Glasgoww", "The mayor of Dundee.", "The mayor of Glasgow."),
    ],
)
def test_what_bm25_cannot_see(question, worse, better):
    leads = ask([worse, better, *ROOMS], question, encoder=None).leads
    assert list(leads["text"]) == [better, worse]


@BOTH_SEARCHES
@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize(
    ("question", "wrong", "right"),
    [
        ("Where can't bicycles go?", "Bicycles can go aft.", "Bicycles cannot go below."),
        ("Where is smoking allowed?", "Smoking is not allowed aft.", "Smoking is allowed below."),
        ("What is the toll in May?", "The toll in March is six.", "The toll in May is two."),
        ("Who runs the US office?", "Ola runs the UK office.", "Ben runs the US office."),
        ("Where is gate A?", "A gate is to the west.", "Gate A is to the north."),
        ("Who teaches F#?", "Ola teaches F today.", "Ben teaches F#."),
        ("Who teaches C++?", "Ola teaches C today.", "Ben teaches C++."),
        ("Which hall seats 2,500?", "The Annex seats 500.", "The Rotunda seats 2500."),
        ("What did the fox steal?", "The fox saw a goose.", "The fox stole a hen."),
        ("أين القلم؟", "الْبَابُ مَفْتُوحٌ.", "الْقَلَمُ هُنَا."),
        ("What is the idle limit?", "Set retryCount to 3.", "Set idleLimit to 9."),
        ("What is idleLimit?", "The retry count is 3.", "The idle limit is 9."),
        ("Who posts to youtube?", "Ola posts to Vimeo.", "Ben posts to YouTube."),
        ("What is the BBC's fee?", "The B.F.I. fee is 4.", "The B.B.C. fee is 6."),
        ("What is the B.B.C. fee?", "The BFI fee is 4.", "The BBC fee is 6."),
        ("Où est un arbre ?", "La fleur est ici.", "Voilà l'arbre du pré."),
        ("Quale acqua?", "Il pane è sul tavolo.", "Bevo un po' dell'acqua fresca."),
    ],
)
def test_the_word_that_decides(question, wrong, right, flipped, search):
    walk = ask("\n\n".join([right, wrong] if flipped else [wrong, right]), question, **search)
    assert walk.passages[0].marked == right


@BOTH_SEARCHES
@pytest.mark.parametrize("line", ["| Boat{0} | {1} |\n", "Boat{0} pays {1} pounds a night.\n\n"])
def test_a_code_picks_its_entry_among_hundreds_alike(line, search):
    text = "| Vessel | Fee |\n" * ("|" in line) + "".join(line.format(n, 3 * n) for n in range(300))
    walker = lab.MemWalker(**search)
    walk = walker.ask(walker.build(text), "What is the fee of Boat257?")
    assert walk.passages[0].marked == line.format(257, 771).strip()


@BOTH_SEARCHES
def test_a_code_finds_its_line_of_commas(search):
    text = "name,city,age\n" + "".join(f"Person{n},Town{n},{n % 70}\n" for n in range(200))
    assert (
        "Person150,Town150,10"
        in ask(text, "What is the age of Person150?", **search).leads["text"][0]
    )


def test_text_without_spaces_is_searched():
    tree = lab.MemWalker().build("猫は台所にいる。犬は庭で寝ている。", segment_tokens=10)
    assert (
        lab.MemWalker().ask(tree, "犬はどこで寝ている？").passages[0].marked == "犬は庭で寝ている。"
    )


@BOTH_SEARCHES
@pytest.mark.parametrize("text", ["* * *", "\u200b", "Chapter 1\n=========\n"])
@pytest.mark.parametrize("question", ["Who?", "?", "\u200b", "\ud800"])
def test_no_words_are_no_error(text, question, search):
    assert ask(lab.Document("blank", text), question, **search).answer is None
