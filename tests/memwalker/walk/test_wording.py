import pytest

from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.walk.wording import answer_in_words, passage_in_words
from tests.memwalker.conftest import ask

NO_HEADER = "| Diluted | 1,818 | 1,835 |\n| Basic | 1,812 | 1,832 |"
DATED = "| (in millions) | December 31, 2016 | 2015 |\n| Loans: | $12 | $9 |"


@pytest.mark.parametrize(
    ("table", "first", "words"),
    [
        (NO_HEADER, "| Diluted", "Diluted; 1,818; 1,835. Basic; 1,812; 1,832."),
        (NO_HEADER, "| Basic", "Basic; 1,812; 1,832."),
        (DATED, "| Loans", "Loans (in millions); December 31, 2016: $12; 2015: $9."),
        ("| | December 31, |\n| Loans | 12 |", "| | Dec", "Loans; December 31: 12."),
    ],
)
def test_rows_on_one_line(table, first, words):
    whole = Passage.of_text(table)
    assert passage_in_words(whole.part(table.index(first), len(table))) == words


def test_a_row_is_headed_by_the_label_over_it():
    rows = ["| | 2024 |", "| Sales | 9 |", "| Per share: | |", "| Dividend | 2 |"]
    walk = ask("\n".join(rows), "What was the dividend?")
    assert answer_in_words(walk).endswith("Per share: Dividend; 2024: 2.")
