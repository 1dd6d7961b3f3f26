"""A company's name in a question about its own report, where it only says which report is meant.

Such a text speaks of "we" or "the Company". The few passages that have the name are its cover and
its list of exhibits, so a search for the name would lead away from the answer. So would one for
"the company".
"""

import re
from collections import Counter
from collections.abc import Mapping

_LEGAL_FORM = re.compile(r",? (?:Inc|INC|Corp|Corporation|Ltd|Limited|plc|PLC|LLC|AG|SE|N\.V)\b")
_NAME_BEFORE = re.compile(r"(?:[A-Z][\w&-]+ ){0,3}[A-Z][\w&-]+\Z")
_LEAST = 5  # mentions
_THE_COMPANY = re.compile(r"\b[Tt]he (?:company|firm|business)\b(?:['’]s)?")
_ITSELF = re.compile(r"\b(?:[Ww]e|[Oo]ur|[Tt]he (?:Company|Group|firm))\b")


def without_author(question: str, names: Mapping[int, tuple[str, ...]]) -> tuple[str, list[int]]:
    """The question with "it" for the one author that it names, and that author's documents.

    `names` has the `own_name` of each document that is asked, by its position.
    """
    named: dict[str, list[int]] = {}
    for number, name in names.items():
        if name and (mention := _mention(name, question)):
            named.setdefault(mention, []).append(number)
    numbers = list(names)
    if len(named) == 1:
        ((mention, numbers),) = named.items()
        question = question.replace(mention, _pronoun(mention))
    if all(names[number] for number in numbers):
        question = _THE_COMPANY.sub(lambda said: _pronoun(said[0]), question)
    return question, numbers


def _pronoun(mention: str) -> str:
    return "the" if mention.endswith(("'s", "’s", "'", "’")) else "it"


def _mention(name: tuple[str, ...], question: str) -> str:
    """A name's first words, unless they begin another name, such as a subsidiary's."""
    pattern = re.escape(name[0]) + "".join(f"(?: {re.escape(word)})?" for word in name[1:])
    found = re.search(rf"\b(?i:(?:the )?(?P<name>{pattern}))\b(?:['’]s?)?", question)
    if not found or re.match(r" [A-Z&]", question[found.end("name") :]):
        return ""
    is_whole = len(found["name"].split()) == len(name)
    return found[0] if is_whole or found["name"][0].isupper() else ""


def own_name(text: str) -> tuple[str, ...]:
    """The commonest name with a legal form, in full, if the text says "we" far more often."""
    before = (text[max(form.start() - 60, 0) : form.start()] for form in _LEGAL_FORM.finditer(text))
    names = Counter(
        name[0].lower().removeprefix("the ") for name in map(_NAME_BEFORE.search, before) if name
    )
    common = [name for name, count in names.most_common() if count >= _LEAST]
    if not common or len(_ITSELF.findall(text)) < 3 * names[common[0]]:
        return ()
    return tuple(max((name for name in common if name.endswith(common[0])), key=len).split())
