"""Making a follow-up into a question that can stand alone, with no language model.

It goes by the words of English that lean on what was said before:

    What was the toll in 2012?   And the year before?   What was the toll in 2011?
    What was the toll in 2012?   What about the fare?   What was the fare in 2012?
    Did the toll rise?           Why?                   Why did the toll rise?
    When was the Petrel built?   Who commands her?      Who commands the Petrel?

Any other question is left as it is. The search also favours the earlier answer's place and words
(`search/earlier.py`), which makes up for much that is missed here.
"""

import re
from typing import NamedTuple

from sbc_lab.memwalker.search.english import FUNCTION_WORDS
from sbc_lab.memwalker.search.meaning import TextEncoder
from sbc_lab.memwalker.walk.result import Walk

_WH = "what|which|who|whom|whose|when|where|why|how"
_VERB = "is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|must"
_PREPOSITION = "in|on|at|for|from|of|to|by|with|as|during|about|before|after"
_OPENING = re.compile(
    r"(?:(?:and|but|so|also|then|ok(?:ay)?)\b,? *)*(?:(?:what|how) about +)?", re.I
)
_BARE = re.compile(rf"(?:(?:{_PREPOSITION}) )?(?:why(?: not)?|{_WH}|how (?:\w+|many times))", re.I)
_PRONOUN = re.compile(r"\b(?:he|she|they|it|him|them|her|his|its|their)\b(?!['’])")
_POINTS_BACK = re.compile(
    rf"\b(?:{_VERB}|{_PREPOSITION}) (?:that|those)\b|\b(?:this|that|these|those|then)\W*\Z"
    rf"|(?<!\bis )(?<!\bare )(?<!\bwas )(?<!\bwere )\bthere\b(?! (?:{_VERB}|been|be)\b)"
)
_EMPTY_IT = re.compile(
    r"\bit\b(?= (?:takes?|costs?|\w+ (?:that|to))\b.*\b(?:to|that|for)\b| \w+ (?:that|to)\b)"
)
_OTHER_YEAR = re.compile(
    r"(?:\b(?:in|for) )?\b(?:(?:the|a) )?"
    r"(?:(?P<back>(?:previous|prior|preceding) year|year (?:before|earlier))"
    r"|(?:next|following) year|year (?:after|later))\b(?: that\b)?",
    re.I,
)
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_WORD = re.compile(r"\w+(?:[.&'’-]\w+)*(?:(?<=s)['’])?")


class WordRun(NamedTuple):
    """A run of content words of one kind: "name", "number" or "common"."""

    text: str
    start: int
    end: int
    kind: str


def standing_alone(question: str, earlier: Walk, encoder: TextEncoder | None) -> str:
    before = earlier.understood.rstrip("?.! ")
    opening = _OPENING.match(question)
    rest = question[opening.end() if opening else 0 :].rstrip("?.! ")
    rest = _with_year(rest, earlier)
    if not (rest and before):
        return question
    is_fragment = not re.search(rf"\b(?:{_WH}|{_VERB})\b", rest, re.I) and _is_fragment(
        question, rest
    )
    if earlier.kind != "answer":  # "And chapter 4?"
        verb_for = {"summary": "Summarize", "outline": "Outline"}
        return f"{verb_for[earlier.kind]} {rest}" if is_fragment else question
    if _BARE.fullmatch(rest):
        verb = re.search(rf"\b(?:{_VERB})\b", before, re.I)
        clause = before[verb.start() :] if verb else re.sub(rf"(?i)^(?:{_WH}) ", "", before)
        whole = f"{rest} {clause[:1].lower()}{clause[1:]}"
    elif is_fragment:
        whole = _swapped_in(rest, before, encoder)
    elif (whole := _with_subject(rest, earlier)) == question.rstrip("?.! "):
        return question
    return f"{whole[0].upper()}{whole[1:]}?"


def _is_fragment(question: str, rest: str) -> bool:
    """It opens as a fragment does, or is a bare name or year. "Gross margin?" can stand alone."""
    opens = not question.startswith(rest) or re.match(rf"(?:{_PREPOSITION}) ", rest, re.I)
    return bool(opens) or rest.isdigit()


def _with_year(text: str, earlier: Walk) -> str:
    """ "The year before" is counted from the earlier question's year, or else its answer's."""
    shown = [f"{passage.header} {passage.marked}" for passage in earlier.passages[:1]]
    years = _YEAR.findall(earlier.understood)[-1:] or _YEAR.findall("".join(shown))
    if not years:
        return text
    year = max(map(int, years))
    return _OTHER_YEAR.sub(lambda said: f"in {year - 1 if said['back'] else year + 1}", text)


def _swapped_in(fragment: str, before: str, encoder: TextEncoder | None) -> str:
    """The earlier question with each part of a fragment in the place of the phrase most like it."""
    for part in re.split(rf" (?=(?:{_PREPOSITION}) \d)", fragment):
        if not (words := _words(part, opens_sentence=False)):
            continue
        kinds = {word.kind for word in words}
        kind = "common" if "common" in kinds else words[0].kind
        lead, new = part[: words[0].start].lower(), re.sub(r" ones?\Z", "", part[words[0].start :])
        # A number, or "the informal ones" after "formal actions", takes the place of one word.
        by_word = kind == "number" or not part.endswith(new)
        alike = [old for old in (_words if by_word else _phrases)(before) if old.kind == kind]
        if lead.strip() not in ("", "the"):
            alike = [old for old in alike if _follows_preposition(before, old)]
        if not alike:
            before = f"{before} {lead}{new}"
            continue
        old = alike[-1]
        if encoder:
            vectors = encoder.words([new, *(phrase.text for phrase in alike)])
            old = alike[int((vectors[1:] @ vectors[0]).argmax())]
        owns = "'s" * (_bare(old.text) != old.text and _bare(new) == new)
        before = f"{before[: old.start]}{new}{owns}{before[old.end :]}"
    return before


def _follows_preposition(text: str, phrase: WordRun) -> bool:
    return bool(re.search(rf"\b(?:{_PREPOSITION}) (?:\w+ )?\Z", text[: phrase.start], re.I))


def _with_subject(text: str, earlier: Walk) -> str:
    """With its first pronoun replaced, unless the text itself has named something before that."""
    pronoun = _PRONOUN.search(_EMPTY_IT.sub("__", text)) or _POINTS_BACK.search(text)
    if not pronoun:
        return text
    head, tail = text[: pronoun.start()], text[pronoun.end() :]
    is_named = re.search(r"\bthe \w", head) or any(p.kind == "name" for p in _phrases(head))
    following = _words(tail)[:1]
    owns = pronoun[0] in ("his", "its", "their") or (
        pronoun[0] == "her" and bool(following) and following[0].start == 1
    )
    acts = owns or pronoun[0] in ("he", "she", "they") or re.search(rf"(?i)\b({_VERB}|of) \Z", head)
    subject = _meant(earlier, pronoun[0], acts=bool(acts))
    owner, *owned = re.split(r"(?<=\w)['’]s? ", subject)
    if (
        owned
        and pronoun[0] in ("it", "its")
        and (owns or any(word.kind == "common" for word in _words(text)))
    ):
        subject = owner  # "it" may be either, and the search favours the earlier words anyway
    if not subject or (is_named and owns):
        return text
    if pronoun.re is _POINTS_BACK:
        return f"{text} ({subject})"
    return head + subject + "'s" * owns + tail


def _meant(earlier: Walk, pronoun: str, *, acts: bool) -> str:
    """Whom a "Who…?" or "Which…?" asked for, or else what the earlier question was about.

    A pronoun that `acts` stands for that question's first phrase, and any other for its last.
    """
    before = earlier.understood.rstrip("?.! ")
    phrases = [phrase for phrase in _phrases(before) if phrase.kind != "number"]
    names = [phrase for phrase in phrases if phrase.kind == "name"]
    is_person = pronoun not in ("it", "its") and (acts or pronoun == "him")
    if re.match(r"which\b|who\b" if is_person else r"which\b", before, re.I) and phrases != names:
        return _name_in_answer(earlier) or _described(before)
    verb = re.search(rf"\b(?:{_VERB})\b", before, re.I)
    inner = [phrase for phrase in phrases if verb and phrase.start > verb.start()] or phrases
    if not (nouns := names if is_person and names else _without_verbs(inner, before)):
        return ""
    _, start, end, _ = nouns[0 if acts else -1]
    for phrase in [] if is_person else nouns:  # all of "the Petrel's cargo"
        start = phrase.start if phrase.end + 1 == start else start
        end = phrase.end if phrase.start == end + 1 else end
    start -= 4 * before[:start].lower().endswith("the ")
    return re.sub(r"(?<=\w) \w+ed\Z", "", _bare(before[start:end]))


def _without_verbs(phrases: list[WordRun], question: str) -> list[WordRun]:
    """What follows a name is its verb, as in "was the Petrel built"; but not "is the Petrel's"."""
    ends = {p.end + 1 for p in phrases if p.kind == "name" and _bare(p.text) == p.text}
    is_present = re.search(r"\b(?:is|are)\b", question, re.I)
    return [p for p in phrases if p.start not in ends or (is_present and not p.text.endswith("ed"))]


def _name_in_answer(earlier: Walk) -> str:
    """The name that a sure answer has and its question lacks, if there is just one such."""
    marked = "".join(passage.marked for passage in earlier.passages[:1])
    text = " ".join((marked if earlier.quotes else earlier.answer or "").split())
    names = {_bare(p.text) for p in _phrases(text, opens_sentence=False) if p.kind == "name"}
    new = [name for name in names if name.lower() not in earlier.understood.lower()]
    new = [name for name in new if " " in name or not text.startswith(name) or text == name] or new
    return new[0] if len(new) == 1 and not earlier.weak and not new[0].isupper() else ""


def _described(question: str) -> str:
    """ "Who is the keeper" gives "the keeper", and "Who rang" gives "the one who rang"."""
    asks, _, rest = question.partition(" ")
    if asks.lower() == "which":
        noun, _, rest = rest.partition(" ")
        return f"the {noun} that {rest}"
    is_called = re.match(r"(?:is|was|are|were) (the .*)", rest)
    return is_called[1] if is_called else f"the one who {rest.removeprefix('did ')}"


def _bare(name: str) -> str:
    return re.sub(r"['’]s?\Z", "", name)


def _words(text: str, *, opens_sentence: bool = True) -> list[WordRun]:
    found = []
    for word in _WORD.finditer(text):
        is_name = word[0][0].isupper() and not (opens_sentence and word.start() == 0)
        kind = "name" if is_name else "number" if word[0][0].isdigit() else "common"
        if _bare(word[0]).lower() not in FUNCTION_WORDS or (
            is_name and len(word[0]) == 1 < word.start()
        ):
            found.append(WordRun(word[0], *word.span(), kind))
    return found


def _phrases(text: str, *, opens_sentence: bool = True) -> list[WordRun]:
    """A number that is no year joins the name before it, as in "Apollo 11"."""
    found: list[WordRun] = []
    for word in _words(text, opens_sentence=opens_sentence):
        last = found[-1] if found else word
        is_next = text[last.end : word.start] in (" ", ". " * (text[last.end - 2] == " ") or " ")
        numbers = (last.kind, word.kind) == ("name", "number") and not _YEAR.match(word.text)
        if is_next and (last.kind == word.kind or numbers) and _bare(last.text) == last.text:
            found[-1] = last._replace(text=text[last.start : word.end], end=word.end)
        else:
            found.append(word)
    return found
