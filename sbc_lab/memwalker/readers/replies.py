"""Reading a model's reply: lenient about its form, strict about what it chooses."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from string import ascii_uppercase as LETTERS

from sbc_lab.memwalker.readers.prompted import REFUSAL
from sbc_lab.memwalker.readers.prompts import ANSWER_SLOT, LOOK_FOR_SLOT, REASONING_SLOT
from sbc_lab.memwalker.search.terms import content_terms

_FIELD = re.compile(
    r"(?:^[ \t>#*_\-\d.\"{]*|(?<=[.!?,;] )[*_\"]*|(?<=ANSWER ))"
    r"(reasoning|action|(?:final )?answer|look[ _]for)[*_\" \t]*[:：][*_ \t]*",
    re.IGNORECASE | re.MULTILINE,
)
_JSON_OPENING = re.compile(r"(```\w*)?\s*\{")
_JSON_FIELD = re.compile(r'"(\w+)"\s*:\s*("(?:[^"\\]|\\.)*"|-?\d+(?=\s*[,}]))', re.DOTALL)
_DECORATION = " \t\r\n*_`\"'[]<>{},"
_BACK = re.compile(r"(go(ing)? )?back\b(?! or\b)", re.IGNORECASE)
_NUMBER = re.compile(
    r"(?:go to |choose )?(?:part|summary|child)?[ #(]*(\d{1,4})"
    r"(?!\w|\.\d|\)? *(?:,|or|and|to|-|/) *(?:part )?\d)",
    re.IGNORECASE,
)
_LETTER = re.compile(
    r"(?i:(?:the )?(?:\w+ )?(?:answer|option) is:? )?(?i:option )?\(?([A-Za-z])\b(.*)"
)
_ANOTHER_LETTER = re.compile(
    r"\.\w|['’]|\)? *(?:,|/|&|or |and ) *\(?[A-Z]\)?(?:[.,]| or | and |\Z)"
)
_REFUSED = re.compile(rf"(n/a|{REFUSAL}|back|-+)\.?", re.IGNORECASE)
_VAGUE = re.compile(r"(none|unknown)\.?", re.IGNORECASE)  # an answer only if the action says so


def fields(reply: str, cut: bool = False) -> dict[str, str]:
    """The labelled parts of a reply, the last of each label. The key "" has what precedes them.

    Of a reply that was cut, only whole lines count, or the whole values of its JSON.
    """
    if _JSON_OPENING.match(reply) and (pairs := _JSON_FIELD.findall(reply)):
        with suppress(ValueError):
            values = {key.lower(): json.loads(value, strict=False) for key, value in pairs}
            return {"": ""} | {key: str(value).strip() for key, value in values.items()}
    lead, *rest = _FIELD.split(reply.rpartition("\n")[0] if cut else reply)
    labels = (label.lower().removeprefix("final ").replace(" ", "_") for label in rest[::2])
    return {"": lead.strip()} | dict(zip(labels, map(str.strip, rest[1::2]), strict=True))


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip(_DECORATION)


def _action(found: dict[str, str]) -> str:
    """The labelled action; a reply of one short line needs no label."""
    bare = found[""] if len(found) == 1 and len(found[""].split()) <= 2 else ""
    return _first_line(found.get("action", bare))


def read_triage(found: dict[str, str], parts: int, can_go_back: bool) -> tuple[bool, int | None]:
    """Whether the reply names an action on offer, and the part, from 0, or None for going back."""
    if _BACK.match(_action(found)):
        return can_go_back, None
    number = _NUMBER.match(_action(found))
    return (True, int(number[1]) - 1) if number and 1 <= int(number[1]) <= parts else (False, None)


def goes_back(found: dict[str, str]) -> bool:
    refused = _REFUSED.fullmatch(_first_line(found.get("answer", "")))
    return bool(refused or _BACK.match(_action(found)))


def read_look_for(found: dict[str, str]) -> str:
    """What the model would search for next, if it names something."""
    wanted = _first_line(found.get("look_for", ""))
    nothing = _REFUSED.fullmatch(wanted) or _VAGUE.fullmatch(wanted) or _parrots_the_form(wanted)
    return "" if nothing else wanted


def read_answer(found: dict[str, str], force: bool) -> str | None:
    """The answer, if the reply commits to one. It is one line, or a line and the list under it."""
    if "action" in found and not re.match(r"(answer|commit)\b(?! or\b)", _action(found), re.I):
        return None
    bare = found[""] if force and len(found) == 1 else ""
    inline = found.get("action", "").partition(":")[2]  # "Action: ANSWER: Paris"
    first, *rest = found.get("answer", inline or bare).strip().split("\n")
    listed = takewhile(re.compile(r"\s*([-*•]|\d+[.)]) ").match, rest)
    answer = " ".join(" ".join([first, *listed]).replace("**", "").split())
    answer = answer.strip(_DECORATION.replace("'", ""))
    meant = force or "action" in found or not _VAGUE.fullmatch(answer)
    return answer if answer and meant and not _parrots_the_form(answer) else None


def _parrots_the_form(answer: str) -> bool:
    """A weak model hands the form back, whole or jumbled. "A few words" can still be an answer."""
    said = re.findall(r"\w+", answer.lower())
    form = re.findall(r"\w+", f"{ANSWER_SLOT} {REASONING_SLOT} {LOOK_FOR_SLOT}".lower())
    return len(said) > 3 and set(said) <= set(form)


def read_option(answer: str, options: Sequence[str]) -> int | None:
    """An option named by its letter or by its text, and no second one."""

    def plain(text: str) -> str:
        return " ".join(text.casefold().split()).rstrip(".")

    texts = list(map(plain, options))
    by_text = texts.index(plain(answer)) if plain(answer) in texts else None
    letter = _LETTER.fullmatch(answer)
    if not letter or (by_text is not None and len(plain(answer)) > 1):
        return by_text
    choice, rest = LETTERS.index(letter[1].upper()), letter[2]
    if choice >= len(options) or _ANOTHER_LETTER.match(rest):
        return by_text
    is_a_word = letter[1] in "AIai" and rest.strip()[:1].isalnum()  # "A cow", "I think"
    return None if is_a_word and not plain(rest).startswith(texts[choice]) else choice


def read_question(reply: str, typed: str, earlier: str, answer: str) -> str | None:
    """A follow-up as a model rewrote it, or None if that is some other question.

    Weak models make one up. So it must keep the words that were typed, and add only words of the
    earlier question and its answer. A number may be new, as "the year before" becomes one.
    """
    whole = reply.strip().strip('"“”*')
    own, asked, before, said = (set(content_terms(t)) for t in (whole, typed, earlier, answer))
    added = own - asked - before - said
    is_counted = any(map(str.isdigit, own - asked))
    is_one = whole == typed or (whole.endswith("?") and whole.count("?") == 1)
    is_faithful = all(map(str.isdigit, added)) and (is_counted or own >= asked - {"one"})
    return whole if is_one and is_faithful and whole.lower() != earlier.lower() else None
