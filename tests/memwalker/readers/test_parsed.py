"""The reader whose replies are parsed: its schemas, and the paper's prompts."""

import json

import pytest

import sbc_lab as lab
from sbc_lab.llm.model import Filtered
from sbc_lab.memwalker.readers import replies
from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from tests.llm.conftest import server as server
from tests.llm.fakes import Scripted, chat
from tests.llm.test_server import model

TEXT = "\n\n".join(f"Shed {n} is painted green and holds the {n}th ladder." for n in range(4))
FORM = "Reasoning: It says so.\nAction: ANSWER\nAnswer: green"


def paper(model, **options):
    tree = lab.MemWalker().build(TEXT, segment_tokens=12)
    walker = lab.MemWalker(lab.LLMReader(model, cache=False), strategy="paper", **options)
    return lambda question="What colour?", **asked: walker.ask(tree, question, **asked)


def constrained(body):
    fields = body["response_format"]["json_schema"]["schema"]["properties"]
    return chat(json.dumps({key: kind.get("enum", ["green"])[0] for key, kind in fields.items()}))


def in_form(body):
    return chat("Action: 1" if "Part 1" in body["messages"][0]["content"] else FORM)


def test_a_schema_offers_only_the_actions_that_are_open(server):
    server.otherwise = constrained
    assert paper(model(server))(options=["green", "red"]).choice == 0
    triage, leaf = (b["response_format"]["json_schema"]["schema"] for b in server.chats)
    assert triage["properties"]["action"]["enum"] == ["1", "2", "3", "4"]
    assert list(leaf["properties"]) == leaf["required"] == ["reasoning", "action", "answer"]
    assert leaf["properties"]["answer"]["enum"] == ["A", "B"]


@pytest.mark.parametrize(
    "refusal", [(400, {"error": "Nope"}), (500, {"error": "Oops"}), chat("", reasoning="{}")]
)
def test_a_schema_that_fails_is_given_up_once(server, refusal):
    server.otherwise = lambda body: refusal if "response_format" in body else in_form(body)
    assert paper(model(server, retries=0))().answer == "green"
    assert ["response_format" in body for body in server.chats] == [True, False, False]


def test_a_schema_that_is_ignored_costs_nothing(server):
    server.otherwise = in_form
    assert (paper(model(server))().answer, len(server.chats)) == ("green", 2)


def test_json_is_read_by_its_whole_values():
    reply = json.dumps({"reasoning": 'So.\nAction: "BACK"', "action": "ANSWER", "answer": "Zoë"})
    assert replies.read_answer(replies.fields(f"```json\n{reply}\n```"), False) == "Zoë"
    assert replies.read_answer(replies.fields(reply[:-4], cut=True), False) is None


@pytest.mark.parametrize(("said", "wanted"), [("Mira Holt", "Mira Holt"), ("none", "")])
def test_a_reader_that_goes_back_may_say_what_to_look_for(said, wanted):
    reader = lab.LLMReader(Scripted(f"Action: BACK\nAnswer: n/a\nLook for: {said}"))
    read = reader.read(
        Query("Where was she born?"), [Passage.of_text("A."), Passage.of_text("B.")], (), "check", 0
    )
    assert (read.action, read.look_for) == ("back", wanted) and "several places" in read.prompt


def test_a_leafs_summary_has_no_limit_and_a_parent_has_its_own_prompt():
    scripted = Scripted(otherwise="A shed with a ladder.")
    lab.MemWalker(lab.LLMReader(scripted)).build(TEXT, segment_tokens=12)
    *leaves, parent = scripted.prompts
    assert len(leaves) == 4 and all("comprehensive" in p and "words" not in p for p in leaves)
    assert parent.startswith("Compress each of these summaries")


def test_a_summary_that_outgrows_its_room_is_asked_for_with_a_length():
    scripted = Scripted("On and on. " * 9, "A shed.")
    tree = lab.MemWalker(lab.LLMReader(scripted)).build("A green shed.", segment_tokens=40)
    assert tree.root.summary == "A shed." and "at most 12 words" in scripted.prompts[1]


def test_triage_compares_without_the_options_and_a_leaf_recalls_its_own_summary():
    walk = paper(Scripted("Action: 3", "Action: ANSWER\nAnswer: B"))(options=["mauve", "lime"])
    triage, leaf = walk.trail
    assert "compare" in triage.prompt and "must choose" in triage.prompt
    assert "mauve" not in triage.prompt and "mauve" in leaf.prompt
    assert leaf.memory.endswith(walk.tree.nodes[2].summary)


def test_the_papers_guess_takes_no_hint_from_the_evidence():
    walk = paper(Scripted(*["Eh? I wonder."] * 3, "Answer: x"))("Where is the 3th?", guess=True)
    assert (walk.outcome, walk.leaf) == ("guessed", 0)


def test_a_walk_goes_on_past_a_filtered_leaf():
    with pytest.warns(lab.LabWarning, match="left unread: Flagged"):
        walk = paper(Scripted("Action: 1", *[Filtered("Flagged")] * 2, "Action: 1", FORM))()
    assert (walk.answer, walk.leaf) == ("green", 1)


def test_a_leaf_is_read_without_a_working_memory_that_is_filtered():
    walk = paper(scripted := Scripted("Action: 1", Filtered("Flagged"), FORM))()
    assert (walk.answer, walk.leaf) == ("green", 0)
    assert ["Working memory" in prompt for prompt in scripted.prompts[-2:]] == [True, False]


def test_llm_reader_passes_on_every_method_of_a_reader():
    methods = {name for name, value in vars(Reader).items() if callable(value) and name[0] != "_"}
    assert methods <= set(vars(lab.LLMReader))
