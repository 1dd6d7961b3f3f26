"""What a title looks like in any format: its label, such as "Chapter V", and its words."""

import re
from collections.abc import Sequence

from sbc_lab.text.sections import Heading

RANKS = {
    word: rank
    for rank, words in enumerate(
        (
            "volume tome tomo band том",
            "book livre livro libro buch книга",
            "part partie parte teil deel title часть",
            "chapter chapitre capítulo capitulo capitolo kapitel hoofdstuk rozdział глава act acte "
            "akt chap. canto stave letter lecture lesson appendix annex schedule",
            "section article artigo artículo artikel scene scène item rule sec. art. §",
        )
    )
    for word in words.split()
}
CHAPTER = RANKS["chapter"]
ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_NUMBER_WORD = (
    r"(?:the )?(?:(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ieth)(?:[- ](?=\w))?|one|two|three"
    r"|(?:four|five|six|seven|eight?|nine?|ten|eleven|twelve|thir|fif)(?:teen)?(?:th)?|first|second"
    r"|third|twelfth|last|premier|première|primeiro|primero|primo){1,2}"
)
LABELLED = re.compile(
    rf"(?P<label>(?P<word>[^\W\d_]+\.?|§) +(?:\d{{1,3}}(?:\.\d+)*[A-Z]?|{ROMAN}|[A-Z]"
    rf"|(?i:{_NUMBER_WORD})))(?:[.:]?$|(?:[.:]? *[-–—]+ *|[.:]? +)(?P<title>.+))"
)
NUMERAL = re.compile(rf"(?:{ROMAN}|\d{{1,3}})\.?")
SPELT_NUMERAL = re.compile(rf"(?=[A-Z])(?!T[Hh][Ee] |L)(?i:{_NUMBER_WORD})")
CONTENTS = re.compile(r"(?i)(?:table of )?contents?[.:]?|[ií]ndice|sommaire|inhalt|sumário")
_BYLINE = re.compile(r"(?:by|BY|By) [A-Z][\w.]* [A-Z]")
_FILLED = re.compile(r"\w")


def outline(headings: Sequence[Heading], text: str) -> list[Heading]:
    """A format's own headings, less a table of contents, and with a bare label's title joined."""
    kept: list[Heading] = []
    listed: int | None = None  # the level of the table of contents that is open
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        if not _FILLED.search(heading.title):
            continue  # an ornament, such as "* * *"
        if len(kept) == 1 and heading.start - kept[0].end < 100 and _BYLINE.match(heading.title):
            continue
        if CONTENTS.fullmatch(heading.title):
            listed = heading.level
            continue
        empty = not _FILLED.search(text, heading.end, following.start if following else len(text))
        listed = listed if listed is not None and heading.level > listed else None
        if listed is not None and empty and following and following.level <= heading.level:
            continue
        last = kept[-1] if kept else heading
        pair = is_bare_label(last.title) and not is_label(heading.title)
        if pair and last.level == heading.level and not text[last.end : heading.start].strip():
            kept[-1] = last._replace(title=f"{last.title} {heading.title}", end=heading.end)
        else:
            kept.append(heading)
    return kept


def label_rank(line: str) -> int | None:
    """How deep a labelled heading is, from 0 for a volume to 4 for a section; else None."""
    if line.partition(" ")[0].lower() not in RANKS or not (match := LABELLED.fullmatch(line)):
        return None
    titled = not match["title"] or is_title(match["title"], stop=True)
    return RANKS[match["word"].lower()] if titled else None


def is_label(line: str) -> bool:
    match = LABELLED.match(line)
    return bool((match and match["word"].lower() in RANKS) or NUMERAL.fullmatch(line))


def is_bare_label(line: str) -> bool:
    return is_label(line) and len(line.split()) <= 2


def is_title(words: str, *, stop: bool = False) -> bool:
    """Whether words could be a title. Only with `stop` may one end as a sentence does."""
    if words.lstrip("\"“‘'(_")[:1].islower() or words.endswith((",", ";", ":", "-", "—")):
        return False
    if words.isupper():
        return stop or not words.endswith(("!", '"', "”"))
    return len(words.split()) <= 16 and (stop or not words.endswith((".", "!", '."', ".”")))
