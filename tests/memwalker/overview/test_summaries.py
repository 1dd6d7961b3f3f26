import math

import pytest

import sbc_lab as lab
from tests.llm.fakes import Scripted
from tests.memwalker.conftest import sectioned

WALKER = lab.MemWalker()


@pytest.mark.parametrize("encoder", [{}, {"encoder": None}])
@pytest.mark.parametrize("words", [5, 40, 150])
def test_a_summary_is_the_texts_own_sentences_in_order(reports, words, encoder):
    summary = lab.MemWalker(**encoder).summarize(reports, within="ferries", words=words)
    starts = [passage.start for passage in summary.passages]
    assert starts == sorted(starts) and {p.document.name for p in summary.passages} == {
        "ferries.pdf"
    }
    assert words / 2 < len(summary.text.split()) <= words
    assert " ".join(p.text for p in summary.passages).startswith(summary.text.rstrip("…"))
    assert "|" not in summary.text


def test_the_subject_is_chosen_over_an_aside_that_comes_first():
    aside = "My aunt once kept a parrot that whistled hymns on Sundays."
    boats = [
        f"The {boat} carried {cargo} across the harbour to the island."
        for boat, cargo in zip(
            ["ferry", "barge", "steamer", "launch"], ["mail", "coal", "sheep", "flour"], strict=True
        )
    ]
    assert WALKER.summarize(WALKER.build(" ".join([aside, *boats])), words=12).text in boats


def test_each_document_gets_its_paragraph(reports):
    summary = WALKER.summarize(reports)
    names = [paragraph.split(":")[0] for paragraph in summary.text.split("\n\n")]
    assert names == [document.name for document in reports.documents]
    assert "[1] boatyard.pdf, Tarn Holm Boatyard > 1 Business" in repr(summary)


def test_a_run_of_chapters_and_a_summary_too_short_to_share(reports):
    walk = WALKER.ask(reports, "Summarize chapters 2 to 3", within="ferries")
    assert {passage.section[-1] for passage in walk.passages} == {"2 The fleet", "3 Results"}
    short = WALKER.summarize(reports, words=25)
    assert short.text.startswith(f"{short.passages[0].document.name}: ")


def test_a_model_writes_from_the_section_and_each_sentence_is_cited(reports):
    model = Scripted(
        otherwise="The Fulmar broke a shaft. The Skua is electric. And then the", window=4000
    )
    summary = lab.MemWalker(lab.LLMReader(model)).summarize(reports, within="The fleet", words=40)
    assert summary.text == "The Fulmar broke a shaft. The Skua is electric."
    assert ["Fulmar" in summary.passages[0].marked, "Skua" in summary.passages[1].marked] == [
        True
    ] * 2
    assert "crew of nine" in model.prompts[0] and "dividend" not in model.prompts[0]


def test_a_made_up_name_gives_way_to_the_texts_own_sentence(reports):
    model = Scripted(otherwise="The Petrel was built in Oslo. The Skua is electric.", window=4000)
    summary = lab.MemWalker(lab.LLMReader(model)).summarize(reports, within="The fleet", words=40)
    assert summary.text.startswith("The Petrel was built at Tarn Holm in 1998")
    assert summary.text.endswith("The Skua is electric.")


def test_a_made_up_figure_is_dropped_and_no_row_takes_its_place(reports):
    model = Scripted(otherwise="Revenue was 99,999. Passenger numbers rose.", window=4000)
    summary = lab.MemWalker(lab.LLMReader(model)).summarize(reports, within="Results", words=40)
    assert summary.text == "Passenger numbers rose."


def test_a_model_reads_the_trees_summaries_where_the_text_is_too_long():
    long = lab.MemoryTree(*WALKER.build("The tide rose. " * 400, segment_tokens=100).parts())
    parts = long.parts()._replace(summaries=[f"note-{n}" for n in range(len(long.nodes))])
    model = Scripted(otherwise="The tide rose.", window=600)
    lab.MemWalker(lab.LLMReader(model)).summarize(lab.MemoryTree(*parts), words=20)
    assert "note-0" in model.prompts[0] and "tide" not in model.prompts[0]


@pytest.mark.parametrize(
    ("question", "within", "words"),
    [
        ("Summarize chapter 2 of ferries", "2 The fleet", 150),
        ("Could you summarise the fleet in 30 words?", "2 The fleet", 30),
        ("give me a short summary of the cannery report", "cannery.pdf", 150),
        ("What is the third chapter about?", "chapter 3", 150),
        ("Summarize the last chapter of ferries in two sentences", "Risks and outlook", 60),
        ("What’s this about?", None, 150),
        ("Please help me summarize this annual report.", None, 150),
    ],
)
def test_ask_sends_a_request_for_a_summary_there(reports, question, within, words):
    walk, summary = (
        WALKER.ask(reports, question),
        WALKER.summarize(reports, within=within, words=words),
    )
    assert (walk.kind, walk.answer, walk.passages) == ("summary", summary.text, summary.passages)
    assert math.isnan(walk.confidence) and not walk.weak and "confidence" not in repr(walk)
    assert lab.plot.walk(walk) and walk.steps.empty


@pytest.mark.parametrize("question", ["Summarize the Fulmar's repair", "What happens in a fog?"])
def test_a_topic_is_searched_for(reports, question):
    assert WALKER.ask(reports, question).kind == "answer"


@pytest.mark.parametrize(
    "question", ["List the chapters", "what sections are there?", "Show me the table of contents"]
)
def test_ask_lists_the_chapters(reports, question):
    walk = WALKER.ask(reports, question, within="boatyard")
    assert walk.answer == "1 Business (page 2)\n2 Accounts (page 3)\n3 Outlook (page 4)"


def test_what_cannot_be_summarised_or_listed_says_why(reports, tree):
    with pytest.raises(lab.InputError, match=r"no section or document called 'Flet'.*2 The fleet"):
        WALKER.summarize(reports, within="Flet")
    with pytest.raises(lab.InputError, match="words must be a whole number"):
        WALKER.summarize(reports, words=0)
    with pytest.raises(lab.InputError, match="no text to summarise under 'Blank'"):
        WALKER.summarize(WALKER.build(sectioned({"Blank": "", "Full": "Tea."})), within="Blank")
    assert "no section or document called 'chapter 9'" in repr(
        WALKER.ask(reports, "Sum up chapter 9")
    )
    assert WALKER.ask(tree, "List the chapters").verdict().endswith("has no sections to list.")
