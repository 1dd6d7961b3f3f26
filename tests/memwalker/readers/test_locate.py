import pytest

from sbc_lab.memwalker.readers import locate as locating
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query


def locate(answer, text, question="Who?"):
    return locating.locate(answer, [Passage.of_text(text)], Query(question))


@pytest.mark.parametrize(
    ("answer", "quoted"),
    [("ana kovai", "Ana Kovačić"), ("in may.", "in\nMay"), ("one", None), ("Zoe", None)],
)
def test_an_answer_is_located_despite_case_spacing_and_lost_letters(answer, quoted):
    found = locate(answer, "Ana Kovačić left the stone in\nMay, alone")
    assert (found and found.marked) == quoted


def test_of_two_places_the_one_on_the_question_is_cited():
    found = locate("Ana", "Ana swam. Ana built the bridge.", "Who built the bridge?")
    assert (found.mark, found.text) == ((10, 13), "Ana built the bridge.")


def test_an_answer_in_another_script_is_located_only_as_written():
    text = "語" * 200 + " costs US$3."
    assert locate("語" * 40 + "本", text) is None
    assert locate("$3", text).mark == (209, 211)
