"""The lines of plain text that have the shape of a heading, each with its style and number."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from sbc_lab.text.formats.contents import title_key
from sbc_lab.text.formats.numbering import number_of
from sbc_lab.text.formats.titles import (
    CHAPTER,
    CONTENTS,
    LABELLED,
    NUMERAL,
    RANKS,
    ROMAN,
    SPELT_NUMERAL,
    is_bare_label,
    is_label,
    is_title,
)

_CJK_LABELLED = re.compile(r"第[\d〇零一二三四五六七八九十百千]+([卷部章回节節])(?:\s[^。]*)?")
_NUMBERED = re.compile(
    rf"(?P<label>\d{{1,2}}(?:\.\d{{1,2}})+\.?|(?:\d{{1,3}}|{ROMAN}|[A-Z])[.)]|\d{{1,2}})"
    r"[ \t]+(?P<title>[\"“‘']?[^\W\d_].*)"
)
# Any word may label a series, as in "STORY VI. THE WRECK", but those of captions.
_NAMED = re.compile(
    rf"(?!(?i:table|fig|plate|chart|page))((?P<word>[A-Z][^\W\d_]{{2,}}) (?:{ROMAN}|\d{{1,3}}))"
    r"(?:\.?|(?:[.:] | ?[-–—]+ ?)(?P<title>.+))"
)
_MATTER = re.compile(
    r"(?i)(?:preface|foreword|prologue|epilogue|introduction|afterword|conclusion|appendix"
    r"|abstract|references|bibliography|glossary|acknowledge?ments)\.?"
)
_LEADER = re.compile(r"(?:\. ?\. ?\.|…|\t|   )[. ]*(?:\d+|[ivx]+)$")
_HASHED = re.compile(r"(#{1,6}) +(.+?)[ #]*|(={2,6}) *([^=]+?) *\3")
_ADORNMENT = r"[!-/:-@\[-`{-~]"  # reStructuredText underlines with any mark of punctuation
_UNDERLINE = re.compile(rf"(?!```|\.\.\.$)({_ADORNMENT})\1{{2,}}")
_EMPHASIS = re.compile(r"([*_]{1,2})([^*_]+)\1")
_BOXED = re.compile(rf"(?!```)(({_ADORNMENT})\2{{2,}}) *\n *(\w[^\n|]{{0,100}})\n\1(?= *\n)")
_JOINING = r"(?i:and|or|of|for|to|with|under)"
_UNFINISHED = re.compile(rf"(?:[,&]| {_JOINING}| (?i:the|our|its|their|in|on|by|from))$")
_GOES_ON = re.compile(rf"{_JOINING} ")
STOPS = tuple(".!?\"”’')]。")
_LABEL_WORDS = "|".join(re.escape(case(word)) for word in RANKS for case in (str.title, str.upper))
# A short line after a blank one; or, anywhere, one that is in capitals or starts with a label.
_LINE = re.compile(
    r"\n(?:[^\S\n]*+\n[^\S\n]*+(?=\S)|[^\S\n]*+(?=[#第]|[A-Z\d][^a-z\n]*+\n"
    rf"|(?:{_LABEL_WORDS}) ))(?=([^\n]{{1,120}}+)\n)"
)
_BLOCK = re.compile(r"\s*+((?:[^\n]{1,2000}+\n?(?![^\S\n]*+\n)){0,40}+[^\n]{0,2000})")


@dataclass
class Candidate:
    title: str
    style: str  # headings of one style are siblings
    start: int
    end: int
    label: str = ""  # "chapter v", "c."
    rank: int | None = None  # of a label's word: volume, book, part, chapter, section
    perhaps: tuple[str, int] | None = None  # the title and end with a short sentence under it

    @property
    def number(self) -> int | None:
        """Its place in a series, if that is written in digits or in Roman numerals."""
        return None if self.style == "A" else number_of(self.label.rpartition(" ")[2])


def candidates(text: str, listed: Container[str]) -> Iterator[Candidate]:
    """`listed` has the `title_key` of each entry in the text's table of contents."""
    done, letter = 0, ""
    for match in _LINE.finditer(text):
        start, line = match.start(1), match[1].rstrip()
        small = line[0].islower() and not (line.startswith("chapter ") and is_bare_label(line))
        if start < done or _LEADER.search(line):
            continue
        end = start + len(line)
        after_blank = match[0].count("\n") > 1
        below = text[match.end(1) + 1 : text.find("\n", match.end(1) + 1)].strip()
        if small and not (len(below) == len(line) and _UNDERLINE.fullmatch(below)):
            continue
        found = None
        if hashed := _HASHED.fullmatch(line):
            if hashed[1] != "#" or (after_blank and not (below and line.islower())):
                depth = len(hashed[1] or hashed[3])
                found = Candidate(hashed[2] or hashed[4], "#" * depth, start, end)
        elif boxed := _BOXED.match(text, start):
            found = Candidate(boxed[3], f"_{boxed[2] * 2}", start, boxed.end())
        elif (stressed := _EMPHASIS.fullmatch(line)) and not below:
            found = _labelled(text, start, end, stressed[2], below)
        elif _UNDERLINE.fullmatch(below) and abs(len(below) - len(line)) < 4 + len(line) // 2:
            if any(map(str.isalnum, line)) and "|" not in line:
                found = Candidate(line, f"_{below[0]}", start, text.find(below, end) + len(below))
        elif after_blank or start - 1 <= done or text_before(text, start).endswith(STOPS):
            line, end, below = _unwrapped(text, line, end, below)
            found = _labelled(text, start, end, line, below)
            if found is None and (line.isupper() or (after_blank and not below)):
                found = _unlabelled(text, start, end, line, below, letter)
            alone = after_blank and not below and line[0] not in "[|"
            if found is None and alone and listed and title_key(line) in listed:
                found = Candidate(line, "apart", start, end)
        if found:
            found.title = " ".join(found.title.split())
            done, letter = found.end, found.label[0] if found.style == "A" else letter
            yield found


def _unwrapped(text: str, line: str, end: int, below: str) -> tuple[str, int, str]:
    """A heading's line joined to the lines that it wraps to, their end, and the line below them.

    Across a blank line, the wording must show that the two belong together: "THE YEAR", "OF PEACE".
    """
    if len(line) < 25 or line.endswith(STOPS) or not (line.isupper() or is_label(line)):
        return line, end, below
    start, rest = paragraph_at(text, end)
    if not rest or len(rest) > 2 * len(line) or rest.count("\n") > 1 or not is_title(f"A {rest}"):
        return line, end, below
    if _LEADER.search(rest) or "   " in line or (line.isupper() and not rest.isupper()):
        return line, end, below
    under = below and not (rest.endswith(".") or is_label(rest) or _NUMBERED.match(rest))
    if under or _UNFINISHED.search(line) or _GOES_ON.match(rest):
        return " ".join([line, *rest.split()]), start + len(rest), ""
    return line, end, below


def _labelled(text: str, start: int, end: int, line: str, below: str) -> Candidate | None:
    if cjk := _CJK_LABELLED.fullmatch(line):
        rank = CHAPTER + (cjk[1] in "节節") - (cjk[1] in "卷部")
        return Candidate(line, f"rank {rank}", start, end, line[: cjk.end(1)], rank)
    match = LABELLED.fullmatch(line)
    if not match or match["word"].lower() not in RANKS:
        return None
    rank, title = RANKS[match["word"].lower()], match["title"] or ""
    if not below and line[match.end("label") :].lstrip().startswith((":", "--", "—")):
        title = title[:1].upper() + title[1:]  # "Book the Second--the thread"
    named = line[match.end("label") :].startswith(".") or title.istitle()
    stop = not below and (rank <= CHAPTER or (named and len(title.split()) <= 10))
    if title and not is_title(title, stop=stop):
        return None
    if below[:1].islower() and title and len(line) > 55:
        return None  # the first line of a paragraph
    if "   " in line and "   " in below:
        return None  # a row of a table of contents
    style = f"rank {rank} {match['word'][:3].lower()}" if rank > CHAPTER else f"rank {rank}"
    found = Candidate(line, style, start, end, match["label"].lower(), rank)
    return _with_title(found, text) if not title or (line.isupper() and below.isupper()) else found


def _unlabelled(
    text: str, start: int, end: int, line: str, below: str, letter: str
) -> Candidate | None:
    if NUMERAL.fullmatch(line) or (not below and SPELT_NUMERAL.fullmatch(line)):
        style = "digits" if line[0].isdigit() else "numeral"
        return _with_title(Candidate(line, style, start, end, line.rstrip(".").lower()), text)
    if match := _NUMBERED.fullmatch(line):
        label = match["label"].rstrip(".)").lower()
        if label[0].isdigit():
            style = "1" * (1 + label.count("."))
        elif len(label) > 1 or (label in "ivx" and letter != chr(ord(label) - 1)):
            style = "I"
        else:
            style = "A"
        titled = is_title(match["title"].rstrip(" -")) and not _UNFINISHED.search(line)
        return Candidate(line, style, start, end, label) if titled and not below.isupper() else None
    if match := _NAMED.fullmatch(line):
        found = Candidate(line, f"named {match['word'].lower()}", start, end, match[1].lower())
        if not match["title"]:
            return _with_title(found, text)
        return found if is_title(match["title"]) else None
    if CONTENTS.fullmatch(line):
        return None
    if _MATTER.fullmatch(line):
        return Candidate(line, "matter", start, end, rank=CHAPTER)
    if not line[0].isalpha() or not is_title(line) or ":" in line or "|" in line:
        return None
    if line.rstrip(".") in ("THE END", "FINIS"):
        return None
    if line.isupper() and len(line) > 3:
        return None if below and line.endswith(".") else Candidate(line, "capitals", start, end)
    if (
        line[0].isupper()
        and line.rstrip(")")[-1].isalpha()
        and len(line.split()) <= 8
        and not below
    ):
        return Candidate(line, "apart", start, end)
    return None


def _with_title(found: Candidate, text: str) -> Candidate:
    """A label on a line of its own takes the short line under it as its title."""
    start, block = paragraph_at(text, found.end)
    if text.count("\n", found.end, start) == 1 and not block.isupper():
        block, _, rest = block.partition("\n")
        if rest and (len(block) > 45 or block.endswith(STOPS) or rest.lstrip()[:1].islower()):
            return found
    short = len(block) <= 120 if block.isupper() else len(block) <= 70 and "\n" not in block
    if not block or not short or is_label(block) or block[0] in "-—|":
        return found
    following = paragraph_at(text, start + len(block))[1]
    if block[0].isdigit() or is_bare_label(following) or not following:
        return found  # it is all the text that the label has
    titled = f"{found.title} {' '.join(block.split())}", start + len(block)
    if is_title(block):
        found.title, found.end, _ = _unwrapped(text, *titled, "")
    elif is_title(block, stop=True) and len(block.split()) <= 9:
        found.perhaps = titled
    return found


def paragraph_at(text: str, offset: int) -> tuple[int, str]:
    """The next paragraph, or its first lines, and where it starts."""
    match = _BLOCK.match(text, offset)
    assert match is not None
    return match.start(1), match[1].rstrip()


def text_before(text: str, offset: int) -> str:
    return text[max(0, offset - 100) : offset].rstrip()
