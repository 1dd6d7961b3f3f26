from datetime import date, timedelta

import numpy as np
import pytest

import sbc_lab as lab

LOG = [
    {"text": "tea tea milk milk", "year": 1950, "keeper": "$Orr$", "day": "1950-01-02"},
    {"text": "tea toast", "year": 1900, "keeper": "Mew", "day": "1900-03-04"},
    {"text": "toast toast", "year": 1900, "keeper": "Mew", "day": "1900-03-04"},
    {"text": "tea"},
]


def test_a_line_for_each_phrase_in_a_million_words():
    ax = lab.plot.frequency(lab.Corpus(LOG), ["tea", "milk|toast"])
    assert [line.get_xydata().tolist() for line in ax.lines] == [
        [[1900, 250_000], [1950, 500_000]],
        [[1900, 750_000], [1950, 500_000]],
    ]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [
        "tea (3)",
        "milk|toast (5)",
    ]


def test_years_may_be_numbers_in_some_records_and_text_in_others():
    corpus = lab.Corpus({"text": ["tea", "milk", "tea"], "year": [1900, "1900", "1800"]})
    (line,) = lab.plot.frequency(corpus, "tea").lines
    assert line.get_xydata().tolist() == [[1800, 1_000_000], [1900, 500_000]]


def test_dates_written_as_text_are_times():
    (line,) = lab.plot.frequency(lab.Corpus(LOG), "tea", by="day").lines
    assert list(line.get_xdata()) == [np.datetime64("1900-03-04"), np.datetime64("1950-01-02")]


def test_names_get_a_row_each_in_the_order_of_their_documents():
    ax = lab.plot.frequency(lab.Corpus(LOG), "tea", by="keeper")
    labels = [(label.get_text(), label.get_parse_math()) for label in ax.get_yticklabels()]
    assert labels == [("$Orr$", False), ("Mew", False)]
    assert ax.lines[0].get_xydata().tolist() == [[500_000, 0], [250_000, 1]]


def test_very_many_values_are_pooled():
    days = [date(1900, 1, 1) + timedelta(days=n) for n in range(1000)]
    corpus = lab.Corpus({"text": ["tea", "milk"] * 500, "day": days})
    (line,) = lab.plot.frequency(corpus, "tea", by="day").lines
    assert list(line.get_ydata()) == [500_000] * 100


@pytest.mark.parametrize(
    ("phrases", "by", "message"),
    [([], "year", "1 to 8"), (7, "year", "list of phrases"), ("tea", "years", "did you mean")],
)
def test_refusals(phrases, by, message):
    with pytest.raises(lab.InputError, match=message):
        lab.plot.frequency(lab.Corpus(LOG), phrases, by=by)
