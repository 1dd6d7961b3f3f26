"""Where the sentences of a paragraph end: sentencex's cuts, less those after an abbreviation.

The language is guessed from the text's commonest words. Where sentences start with capitals, a
short word before a stop and a small letter is taken for an abbreviation. "in the U.S. The" is cut
and "the U.S. Army" is not, but neither is "in the U.S. Sailors say".
"""

import re
from collections import Counter
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

# The library never cuts inside quotes or brackets, where a speech can run for a page, so it is
# shown a text without them. Lone surrogates, which it refuses, go too.
_HIDDEN = re.compile(r"""[\n\r"“”„‘«»‹›()\[\]「」『』（）\ud800-\udfff'’](?<!\w['’](?=\w))""")
_NOTE_MARK = re.compile(r"\[(?<=[.!?\]\"”]\[)[^\[\]\n]{1,20}\]")
_AFTER_STOP = re.compile(
    r"""(?:["”’'»›)\]」』）*_]|[ \xa0]»|“(?=\s))*+"""
    r"""(?:\[[^\[\]\n]{1,20}\]|[¹²³⁰⁴-⁹†‡]|(?<=\])/)*+(\s*+)"""
)
_UNSPACED_STOPS = "。！？｡"
# Where the library cuts and the sentence goes on, by the word before the stop and what follows.
_BEFORE_NAME = {
    *("Mr", "Mrs", "Ms", "Dr", "Dra", "Sr", "Sra", "St", "Mt", "Prof", "Gen", "Col", "Capt", "Lt"),
    *("Rev", "Hon", "Sen", "Gov", "Messrs", "Mme", "Mlle", "vs", "cf", "bzw", "e.g", "i.e", "viz"),
}
_BEFORE_NUMBER = {
    *("approx", "appr", "abt", "ca", "est", "max", "min", "avg", "incl", "excl", "tel", "ext"),
    *("no", "nos", "nr", "vol", "vols", "pp", "fig", "figs", "ch", "chap", "sec", "art", "para"),
    *("eq", "ref", "stat", "al", "rs", "pt", "ed", "dept", "apt", "sept", "reg", "supp", "pub"),
    "kl",
}
_BEFORE_LOWER_CASE = {
    *("etc", "esp", "govt", "misc", "resp", "usw", "co", "corp", "inc", "ltd", "bros", "jr", "ft"),
    *("lb", "lbs", "oz", "hr", "hrs", "yr", "yrs", "sq", "ave", "rd", "blvd", "assn", "univ"),
    *_BEFORE_NUMBER - {"no", "art"},
}
# The library takes these for abbreviations, as of Maine or Illinois, even before a capital.
_ORDINARY_WORD = re.compile(
    r"(?<![\w.])(?:[Mm]ay|no|me|ill|art|fed|miss|brig|arc|ark|ore|fig)(?=\. +[A-Z][^IVX.])"
)
_LONGEST_ABBREVIATION = 5  # letters, of one that no list has
_GERMAN_ORDINAL = re.compile(
    r"(?i)\b(?:[ai]m|vom|zu[mr]|beim|de[mnrs]|das|die|\w?eine?[mnrs]?) \d+$"
)
# A capital by itself, as in "D. Fortunata". I, V and X are more often numbers, as in "Carlos V."
_INITIAL = re.compile(r"(?<![\w°'’])[A-HJ-UWYZÀ-ÞА-Я]\.$")
_COMMON_WORDS = {
    word: language
    for language, words in {
        "en": "the and of to is was that it with",
        "de": "der die das und ist nicht ein eine den von mit zu im um",
        "fr": "le les et est une dans qui pas du pour",
        "es": "el los las y una del por",
        "pt": "não uma os em com ao é",
        "it": "il che di è della gli per",
        "nl": "het een van niet zijn",
        "ru": "и в не на что с",
    }.items()
    for word in words.split()
}


def sentence_ends(text: str, start: int, end: int, language: str) -> Iterator[int]:
    """Where the sentences of `text[start:end]` end, all but the last."""
    last = start
    shown = _NOTE_MARK.sub(lambda mark: " " * len(mark[0]), text[start:end])
    shown = _HIDDEN.sub(" ", shown)
    if language == "en":
        shown = _ORDINARY_WORD.sub(lambda word: "x" * len(word[0]), shown)
    for sentence in get_sentence_boundaries(language, shown)[:-1]:
        words = shown[sentence["start_index"] : sentence["end_index"]].rstrip()
        stop = start + sentence["start_index"] + len(words)
        after = _AFTER_STOP.match(text, stop, end)
        if not (after and sentence["boundary_symbol"] and last < stop and after.end() < end):
            continue
        cased = shown[last - start : last - start + 3].lstrip()[:1].isupper()
        if words[-1] in _UNSPACED_STOPS or (
            after[1] and not _goes_on(words, after, language, cased)
        ):
            yield (last := after.end())


def _goes_on(words: str, after: re.Match[str], language: str, cased: bool) -> bool:
    following = after.string[after.end()]
    if after.start(1) > after.start():
        return following.islower()  # "Go!" she said
    if words[-1] != ".":
        return False
    word = words[-12:-1].rpartition(" ")[2]
    if following.islower():
        if word.lower() in _BEFORE_LOWER_CASE or word in _BEFORE_NAME or "." in word:
            return True
        # Where sentences start with capitals, a short word before a small letter is abbreviated.
        plain = after.string[after.end() : after.end() + 3].islower()  # not "iPod"
        return cased and plain and len(word) <= _LONGEST_ABBREVIATION
    if following.isdigit() or following in "$£€":
        return word.lower() in _BEFORE_NUMBER or word in _BEFORE_NAME
    if language == "de" and _GERMAN_ORDINAL.search(words[-14:-1]):
        return len(word) < 4
    if word in _BEFORE_NAME or (language == "fr" and word in ("M", "MM")):
        return True
    if language != "en" and _INITIAL.search(words[-30:]):  # the library knows English initials
        return not _opens_sentence(after.string[after.end() : after.end() + 12])
    return False


def _opens_sentence(text: str) -> bool:
    """Whether a text starts with a word that is no name, as after "vitamina D."."""
    word = text.split()[0]
    return len(word) == 1 or word.lower() in _COMMON_WORDS


def guess_language(sample: str) -> str:
    """Whose abbreviations the library should know."""
    counts = Counter(filter(None, map(_COMMON_WORDS.get, sample.lower().split())))
    counts["en"] += 1
    return max(counts, key=lambda language: (counts[language], language == "en"))
