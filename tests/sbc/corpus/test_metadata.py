import json
import pickle
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbc_lab as lab
from tests.sbc.corpus.forms import forms, in_miniature, rows, scan, texts
from tests.sbc.corpus.test_store import FIXTURES, contents

LOG = [
    {"id": "a", "text": "We drink tea.", "year": 1900, "by": {"name": "Mew"}, "tags": ["x", "y"]},
    {"id": "b", "text": "We drink milk. Tea, tea!", "year": 1950, "by": {"name": "Orr"}},
    {"id": "c", "text": "They drink tea.", "by": {"name": "Mew"}, "tags": ["y", "y"]},
]


def names(corpus):
    return "".join(corpus.documents["document"])


def corpus_of(records, form, folder, **options):
    if form == "memory":
        return lab.Corpus(records, **options)
    if form == "added":
        first = next(at for at, record in enumerate(records) if record["text"] != ".") + 1
        return lab.Corpus(records[:first], **options).add(records[first:])
    if form == "loaded":
        lab.Corpus(records, **options).save(folder)
        return lab.Corpus.load(folder)
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    return lab.Corpus.build(folder / "a.jsonl", folder, column="text", shard_tokens=form, **options)


@settings(max_examples=settings().max_examples // 2)
@given(texts, forms, st.lists(st.integers(0, 2), min_size=6, max_size=6), st.booleans())
def test_where_and_by_agree_with_a_scan(tmp_path_factory, documents, form, years, sentences):
    pairs = list(zip(documents, years, strict=False))
    records = [{"text": " ".join(words) + ".", "year": year} for words, year in pairs]
    year = next(year for words, year in pairs if words)
    with in_miniature():
        corpus = corpus_of(records, form, tmp_path_factory.mktemp("c"), sentences=sentences)
        part = corpus.where(year=year)
        fresh = lab.Corpus([r for r in records if r["year"] == year], sentences=sentences)
        assert contents(part)[::2] == contents(fresh)[::2]
        assert part.find("a *")["after"].tolist() == fresh.find("a *")["after"].tolist()
        assert rows(part.documents) == [row for row in rows(corpus.documents) if row[2] == year]
        counts = corpus.count_many(["a b", "* c"], by="year")
    assert rows(corpus.documents, "words", "year") == [(len(w), y) for w, y in pairs]
    assert counts.index.tolist() == sorted({year for _, year in pairs})
    for year, row in counts.iterrows():
        own = [words for words, theirs in pairs if theirs == year]
        assert row.tolist() == [len(scan(own, "ab")), len(scan(own, "*c"))]


@pytest.mark.parametrize(
    ("conditions", "chosen"),
    [
        ({"year": 1900}, "a"),
        ({"year": range(1901, 10**15)}, "b"),
        ({"year": np.array([1900, 1950])}, "ab"),
        ({"year": lambda year: year < 2000}, "ab"),
        ({"year": None}, "c"),
        ({"by.name": "Mew"}, "ac"),
        ({"by.name": {"Mew"}, "year": [1900, 1950]}, "a"),
        ({"by": lambda by: by["name"] == "Orr"}, "b"),
        ({"tags": "y"}, "ac"),
        ({"tags": lambda tags: "x" not in tags}, "c"),
        ({"document": ["b", "c"], "words": lambda words: words > 3}, "b"),
    ],
)
def test_conditions(conditions, chosen):
    for source in (LOG, pd.DataFrame(LOG)):
        assert names(lab.Corpus(source).where(**conditions)) == chosen


def test_a_range_tells_of_values_that_are_no_numbers():
    corpus = lab.Corpus([*LOG, {"text": "Fog.", "year": "c. 1900"}])
    with pytest.warns(lab.LabWarning, match="1 document whose year is text"):
        assert len(corpus.where(year=range(2000)).documents) == 2


def test_a_part_is_not_tokenised_again_and_serves_a_predictor(tmp_path):
    seen = []
    corpus = lab.Corpus(LOG, tokenizer=lambda text: seen.append(text) or lab.Tokenizer()(text))
    part = corpus.where(year=1950)
    assert len(seen) == 3
    sbc = lab.SBC(None, part, rule="vote")
    assert sbc.predict("we drink").word == "milk"
    assert len(sbc.evaluate(corpus.where(year=1900)).frame)
    sbc.save(tmp_path)
    assert names(lab.SBC.load(tmp_path, tokenizer=corpus.tokenizer).corpus.where(year=1950)) == "b"


def test_counts_by_missing_values_lists_and_several_fields():
    corpus = lab.Corpus(LOG)
    by_year = corpus.count_many(["tea", ""], by="year")
    assert by_year.index.tolist() == [1900, 1950, pd.NA]
    assert by_year.to_dict("list") == {"tea": [1, 2, 1], "": [0, 0, 0]}
    assert corpus.count_many(["tea"], by="tags")["tea"].tolist() == [1, 2, 2]
    both = corpus.count_many(["we|they"], by=["by.name", "document"])["we|they"]
    assert both.to_dict() == {("Mew", "a"): 1, ("Mew", "c"): 1, ("Orr", "b"): 1}


def test_fields_may_be_arrays_as_pandas_reads_them_from_parquet(tmp_path):
    pd.DataFrame(LOG).to_parquet(tmp_path / "log.parquet")
    corpus = lab.Corpus(pd.read_parquet(tmp_path / "log.parquet"))
    assert list(corpus.documents["tags"][0]) == ["x", "y"]
    assert corpus.count_many(["tea"], by="tags")["tea"].tolist() == [1, 2, 2]


def test_a_path_goes_through_lists_of_records_and_names_with_dots():
    corpus = lab.Corpus(
        [
            {"id": "a", "text": "tea", "by": [{"name": "Mew"}, {"name": "Orr"}], "dc": {"a.b": 1}},
            {"id": "b", "text": "tea tea", "by": [{"name": "Orr"}, {}]},
        ]
    )
    assert corpus.count_many(["tea"], by="by.name")["tea"].to_dict() == {"Mew": 1, "Orr": 3}
    assert names(corpus.where(**{"dc.a.b": 1})) == "a"
    assert names(corpus.where(dc=None)) == "b"
    with pytest.raises(lab.InputError, match=r"did you mean 'by\.name'"):
        corpus.count_many(["tea"], by="by")


def test_a_field_may_be_called_as_a_column_of_the_table():
    corpus = lab.Corpus([{"text": "green tea", "words": 7, "self": 1}]).where(self=1)
    assert corpus.documents.iloc[0].to_dict() == {
        "document": "text 1",
        "words": 2,
        "meta.words": 7,
        "self": 1,
    }


def test_added_documents_may_have_other_fields():
    corpus = (
        lab.Corpus("Fog.").add([{"note": "Calm sea.", "n": 2**60 + 1}], column="note").add("Ebb.")
    )
    assert corpus.documents["n"].tolist() == [pd.NA, 2**60 + 1, pd.NA]


def test_values_are_stored_with_their_types(tmp_path):
    meta = {
        "when": datetime(1900, 1, 2, 3, tzinfo=UTC),
        "day": date(1900, 1, 2),
        "took": timedelta(minutes=90),
        "fare": Decimal("0.10"),
        "seal": b"\0\xff",
        "name": "caf\udce9\n$",
        "inner": {"days": [date(1901, 1, 1)], "value": None},
    }
    numpy = {"n": np.int64(3), "at": np.datetime64("1999-01-01T00:00:00.000000000"), "no": pd.NaT}
    lab.Corpus(lab.Document("a", "tea", meta=meta | numpy)).save(tmp_path)
    loaded = pickle.loads(pickle.dumps(lab.Corpus.load(tmp_path)))
    (found,) = loaded.documents.iloc[:, 2:].to_dict("records")
    assert found == meta | {"n": 3, "at": datetime(1999, 1, 1), "no": None}
    with pytest.warns(lab.LabWarning, match="holds a complex"):
        lab.Corpus([{"text": "tea", "z": 1j}]).save(tmp_path / "other")


@pytest.mark.parametrize(
    "documents",
    [
        [record["text"] for record in LOG],
        [*(record["text"] for record in LOG), LOG[0] | {"text": "Fog."}],
        [record | {"year": 1900} for record in LOG],
    ],
)
def test_a_save_does_not_drop_the_fields_of_the_corpus_before(tmp_path, documents):
    lab.Corpus(LOG).save(tmp_path)
    with pytest.raises(lab.InputError, match=r"'year'.* have values that this one lacks"):
        lab.Corpus(documents).save(tmp_path)
    assert names(lab.Corpus.load(tmp_path).where(year=1950)) == "b"


def test_a_save_may_reorder_documents_and_fill_in_fields(tmp_path):
    lab.Corpus(LOG).save(tmp_path)
    lab.Corpus(pd.DataFrame(LOG[::-1]).fillna({"year": 1999}).assign(n=1)).save(tmp_path)
    assert names(lab.Corpus.load(tmp_path).where(year=1999)) == "c"


def test_megabytes_of_fields_are_stored(tmp_path):
    seals = [np.random.default_rng(n).bytes(100) for n in range(20_000)]
    lab.Corpus({"text": ["tea"] * len(seals), "seal": seals}).save(tmp_path)
    assert lab.Corpus.load(tmp_path).documents["seal"].tolist() == seals


def test_format_3_opens():
    corpus = lab.Corpus.load(FIXTURES / "corpus-v3")
    assert repr(corpus) == "Corpus(2 documents, 3 sentences, 10 words, 6 different, 2 shards)"
    assert rows(corpus.documents) == [
        ("log.parquet, row 1", 8, 1900, date(1900, 5, 1), {"name": "Mew"}),
        ("log.parquet, row 2", 2, 1950, None, {"name": "Orr"}),
    ]
    assert corpus.add("Chá. Frio\nquente").count_many(["chá frio", "frio quente"]).tolist() == [
        1,
        0,
    ]


def test_the_addresses_have_their_year_and_president():
    addresses = lab.datasets.state_of_the_union()
    assert addresses[0].meta == {"year": 1790, "president": "Washington", "party": "Nonpartisan"}
    presidents = {address.meta["president"] for address in addresses}
    assert {"Lincoln", "Theodore Roosevelt", "Franklin D. Roosevelt"} <= presidents


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.where(yaer=1900), "no field 'yaer'.*did you mean 'year'"),
        (lambda c: c.count_many(["tea"], by="Year"), "did you mean 'year'"),
        (lambda c: c.where(by="Mew"), "did you mean 'by.name'"),
        (lambda c: c.where(**{"by.nome": "Mew"}), "did you mean 'by.name'"),
        (lambda c: c.where(**{"by.name": "mew"}), "did you mean 'Mew'"),
        (lambda c: c.where(year="1900"), "of '1900'; the values are 1900, 1950"),
        (lambda c: c.where(year=1900, id="b"), "year and id at once"),
        (lambda c: c.where(year=lambda year: year > "1900"), "function for year failed"),
        (lambda c: c.where(), "needs a condition"),
        (lambda c: c.count_many(["tea"], by=[]), "by takes"),
        (lambda c: c.add("…").where(words=0), "hold no words"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(lab.InputError, match=message):
        call(lab.Corpus(LOG))
