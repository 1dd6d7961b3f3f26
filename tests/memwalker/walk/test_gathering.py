"""Links, gathering and `within`, on small texts of our own."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.memwalker import asking
from sbc_lab.text.document import Document
from sbc_lab.text.sections import Heading, sections_under
from tests.llm.fakes import Scripted
from tests.memwalker.conftest import BUILT, FOUNDED, LOG, ROOMS, sectioned

BACK = "Action: BACK"
TWO_HOPS = "Who founded the yard that built the Petrel?"


@pytest.fixture(scope="module")
def log():
    return lab.MemWalker().build(sectioned(LOG))


def by_model(tree, model, question, **ask):
    reader = lab.LLMReader(model, cache=False, steer=False)
    return lab.MemWalker(reader, working_memory=False).ask(tree, question, **ask)


def answers(text):
    return f"Action: ANSWER\nAnswer: {text}"


def test_a_name_joins_two_passages(log):
    walk = lab.MemWalker().ask(log, TWO_HOPS)
    assert [passage.marked for passage in walk.passages] == [BUILT, FOUNDED]
    assert walk.answer == f"{LOG['Boats']} {FOUNDED}" and walk.missing == ("yard",)
    (link,) = walk.steps.query("action == 'link'").itertuples()
    assert (link.via, link.node, link.target) == ("Tarn Holm", walk.leaf, walk.ranking[1].leaf)
    assert list(walk.leads["via"][:2]) == ["", "Tarn Holm"] and "via Tarn Holm" in repr(walk)


def test_the_second_hop_may_add_only_a_common_word():
    others = [f"The {place} was founded by monks." for place in ("chapel", "school", "mill")]
    walker = lab.MemWalker()
    tree = walker.build([*others[:1], BUILT, *others[1:], FOUNDED, *ROOMS])
    assert walker.ask(tree, TWO_HOPS).answer == f"{BUILT} {FOUNDED}"


def test_a_model_reads_both_hops_at_once_in_reading_order_under_their_titles(log):
    model = Scripted(answers("Ines Varga"))
    walk = by_model(log, model, TWO_HOPS)
    (prompt,) = model.prompts
    assert prompt.index(f"Boats\n{BUILT}") < prompt.index(f"People\n{FOUNDED}")
    assert [passage.marked for passage in walk.passages] == ["Ines Varga", BUILT]


@pytest.mark.parametrize(
    "texts",
    [
        sectioned(LOG),
        [Document(f"{title}.txt", body) for title, body in LOG.items()],
        [f"{title}\n{body}" for title, body in LOG.items()],
        "\n\n".join(f"{title}\n{body}" for title, body in LOG.items()),
    ],
    ids=["section", "name", "first line", "line above its paragraph"],
)
def test_a_title_that_is_mentioned_leads_to_its_text(texts):
    walker = lab.MemWalker()
    walk = walker.ask(walker.build(texts), "Who is the keeper where the Skua unloads?")
    assert "Odo Brandt" in walk.answer and "Gull Quay" in set(walk.leads["via"])


def test_a_leaf_that_stands_out_is_read_alone(log):
    model = Scripted(answers("attic"))
    walk = by_model(log, model, "Which room holds the broken telescope?")
    assert len(walk.shown) == 1 and "gather" not in set(walk.steps["action"])


def test_a_model_names_what_to_look_for(log):
    model = Scripted(f"{BACK}\nLook for: sundial", answers("a marble sundial"))
    walk = by_model(log, model, "What carries coal?")
    assert ROOMS[3] not in model.prompts[0] and ROOMS[3] in model.prompts[1]
    assert "carries coal." in model.prompts[1]
    assert "sundial" in set(walk.steps["via"]) & set(walk.leads["via"])


@pytest.mark.parametrize("strategy", ["guided", "paper"])
def test_a_reader_sees_the_header_in_a_later_leaf_of_a_long_table(strategy):
    table = "| Vessel | Toll |\n" + "".join(f"| Boat{n} | {n} |\n" for n in range(60))
    tree = lab.MemWalker().build(table, segment_tokens=60)
    model = Scripted(otherwise=lambda prompt: BACK if "Passage" in prompt else "Action: 1")
    walker = lab.MemWalker(lab.LLMReader(model, cache=False), strategy=strategy)
    read = [step for step in walker.ask(tree, "And Boat55?").trail if step.start is not None]
    assert read and all("| Vessel | Toll |" in step.prompt for step in read if step.prompt)


def test_a_value_is_sought_in_the_column_that_is_named():
    tree = lab.MemWalker().build("| Vessel | Berth | Toll |\n| Skua | 3 | 7 |\n| Tern | 7 | 3 |")
    for column, vessel in (("berth", "Tern"), ("toll", "Skua")):
        assert vessel in lab.MemWalker().ask(tree, f"Which vessel has {column} 7?").answer


def test_a_title_is_not_followed_when_nothing_is_left_to_find(log):
    walk = lab.MemWalker().ask(log, "Where does the Skua unload?")
    assert walk.answer == LOG["Cargo"] and "Gull Quay" not in set(walk.leads["via"])


def test_the_capitals_of_a_tables_header_make_no_name():
    table = "Hulls in stock:\n\n| Hull | Sold, Not Yet Paid |\n| Skua | 7 |"
    tree = lab.MemWalker().build([table, "The rent is not yet paid for the winter.", *ROOMS])
    assert set(lab.MemWalker().ask(tree, "Is the Skua in stock for winter?").leads["via"]) == {""}


def test_a_leaf_that_is_only_a_heading_is_not_offered():
    text = "Harbour\n\nBoats\n\nThe Skua is red.\n\nTolls\n\nA dog pays 2."
    headings = [
        Heading(title, level, text.index(title), text.index(title) + len(title))
        for title, level in (("Harbour", 1), ("Boats", 2), ("Tolls", 2))
    ]
    tree = lab.MemWalker().build(Document("", text, sections=sections_under(headings, len(text))))
    assert [tree.leaf_text(n).split()[0] for n in range(3)] == ["Harbour", "Boats", "Tolls"]
    model = Scripted(otherwise=lambda prompt: BACK if "Passage" in prompt else "Action: 1")
    walk = lab.MemWalker(lab.LLMReader(model, cache=False), strategy="paper").ask(tree, "Who?")
    assert [step.node for step in walk.trail if step.kind == "leaf"] == [1, 2]
    assert lab.MemWalker().ask(tree, "Who?", guess=True).answer == "The Skua is red."


def test_leads_are_ranked_also_with_no_answer(log):
    walk = lab.MemWalker().ask(log, "Which painter drew the sundial for King Olaf in Rome?")
    assert walk.answer is None and walk.leads["text"][0] == ROOMS[3] and ROOMS[3] in repr(walk)
    assert " ".join(walk.leads) == "document section page start end text score via"
    assert lab.MemWalker(encoder=None).ask(log, "Who sings?").leads.empty


@pytest.mark.parametrize("name", ["Chapter II. Winter", "winter", "CHAPTER II"])
def test_within_keeps_to_a_section(name):
    parts = {
        "Chapter I. Summer": "The ferry leaves at six.",
        "Chapter II. Winter": "A ferry leaves late.",
    }
    tree = lab.MemWalker().build([sectioned(parts), Document("note.txt", "No ferry leaves.")])
    for strategy in ("guided", "paper"):
        walk = lab.MemWalker(strategy=strategy).ask(tree, "The ferry leaves when?", within=name)
        assert list(walk.leads["text"]) == [walk.answer] == ["A ferry leaves late."]
    assert lab.MemWalker().ask(tree, "Who?", within="note", guess=True).answer == "No ferry leaves."


def test_a_wrong_name_gets_the_near_ones(log):
    with pytest.raises(lab.InputError, match="the nearest are 'Gull Quay'"):
        lab.MemWalker().ask(log, "Who?", within="Gul Key")


def test_a_reranker_finds_an_answer_in_other_words(log, monkeypatch):
    class Stargazer:
        def score(self, question, texts):
            return [5.0 if "telescope" in text else -5.0 for text in texts]

    monkeypatch.setattr(asking, "load_reranker", lambda name: Stargazer())
    question = "Where can one watch stars?"
    assert lab.MemWalker(encoder=None).ask(log, question).answer is None
    walk = lab.MemWalker(encoder=None, reranker="some/name").ask(log, question)
    assert walk.answer == walk.leads["text"][0] == ROOMS[2]


WORDS = ["Petrel", "Skua", "holds", "founded", "toll", "keeper", "Gull Quay", "not", "list", "7"]


@given(
    words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=5),
    replies=st.lists(
        st.sampled_from([BACK, f"{BACK}\nLook for: coal", "Action: 1", "?", answers("coal")]),
        min_size=1,
    ),
    window=st.integers(260, 700),
    budget=st.integers(1, 30),
    lexical=st.booleans(),
)
def test_a_guided_walk_is_a_path_within_its_budget(log, words, replies, window, budget, lexical):
    model = Scripted(*replies * 40, window=window)
    reader = lab.LexicalReader(window=window // 8) if lexical else lab.LLMReader(model, cache=False)
    walk = lab.MemWalker(reader, max_steps=budget, encoder=None).ask(log, " ".join(words))
    assert len(walk.trail) <= budget and 0 <= walk.confidence <= 1
    assert all(step.target in (None, after.node) for step, after in pairwise(walk.trail))
    assert walk.leads["score"].is_monotonic_decreasing and len(walk.leads) <= 30
