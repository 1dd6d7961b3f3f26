"""Which tokenizer cut a saved corpus, and whether the one offered on opening is the same."""

from __future__ import annotations

from pathlib import Path

from sbc_lab.common.envelope import Record, digest
from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.tokenizing import Cutter, Tokenize, checked_tokenizer, kind_of
from sbc_lab.sbc.corpus.vocabulary import END, START
from sbc_lab.text.tokenizer import Tokenizer, with_rules_of

# A function can't be stored, so it is known by what it makes of this and of the commonest words.
# Saved corpora hold the result's hash: neither may change.
SAMPLE = "The Keeper's well-lit LAMPS burned 1,250 nights; didn't they?\nCafé_2 ferries, 我喝茶."
SAMPLE_WORDS = 200


def identify(tokenizer: Tokenize) -> Record:
    if tokenizer is str.split:
        return {"kind": "spaces"}
    if isinstance(tokenizer, Tokenizer) and kind_of(tokenizer) != "function":
        return tokenizer.identity()
    record = {"kind": "function", "name": getattr(tokenizer, "__name__", type(tokenizer).__name__)}
    if isinstance(tokenizer, Tokenizer):  # a subclass, which builds on a version of our rules
        record["version"] = Tokenizer.identity(tokenizer)["version"]
    return record


def fingerprint(function: Tokenize, words: list[str]) -> list[str | None]:
    prints: list[str | None] = []
    for text in (SAMPLE, " ".join(words[:SAMPLE_WORDS])):
        try:
            prints.append(digest(Cutter(function, False).cut(text))[:16])
        except Exception:  # a function for text of one form, such as DNA, may refuse the sample
            prints.append(None)
    return prints


def chosen_tokenizer(
    folder: Path,
    saved: Record,
    stored: Tokenizer | None,
    given: Tokenize | None,
    knowledge: KnowledgeBase,
) -> Tokenize:
    """The tokenizer for a saved corpus's queries. `stored` is the one kept with it, if any."""
    given = None if given is None else checked_tokenizer(given)
    if stored is not None:
        if given is not None and given != stored:
            raise InputError(f"{folder}: was tokenised by {stored}, and its queries must be too")
        return stored
    if given is None:
        if saved["kind"] == "spaces":
            return str.split
        raise InputError(
            f"{folder}: was tokenised by the function {saved['name']}, which is not stored: "
            "pass it again, as Corpus.load(folder, tokenizer=...)"
        )
    if saved["kind"] == "function" and isinstance(given, Tokenizer):
        given = with_rules_of(saved, given)
    if "fingerprint" in saved:
        if fingerprint(given, knowledge.words) != saved["fingerprint"]:
            raise InputError(
                f"{folder}: was tokenised by a function {saved['name']} that cut text differently "
                "from this one, so queries would miss what it holds: pass that one, or build anew"
            )
    elif saved["kind"] == "function" and (name := identify(given).get("name")) != saved["name"]:
        warn(f"{folder}: was tokenised by the function {saved['name']}, not {name or given}")
    elif identify(given)["kind"] != "spaces" or saved["kind"] != "spaces":
        _warn_of_lost_words(folder, given, knowledge.words[:2000])
    return given


def _warn_of_lost_words(folder: Path, tokenizer: Tokenize, words: list[str]) -> None:
    """Where only the words tell how they were cut, a tokenizer should at least give them back."""
    cut = Cutter(tokenizer, False).cut
    try:
        lost = [word for word in words if word not in (START, END) and word not in cut(word)]
    except Exception:  # a function for text of one form may refuse a word by itself
        return
    if lost:
        warn(
            f"{folder}: seems to have been cut by another tokenizer, so queries may miss what it "
            f"holds: this one makes {brief(cut(lost[0]))} of its word {brief(lost[0])}"
        )
