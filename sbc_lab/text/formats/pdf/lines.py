"""A page's characters as lines of words, with accents on their letters and raised marks apart."""

import re
import unicodedata
from array import array
from collections.abc import Iterator, MutableSequence, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from sbc_lab.text.formats.pdf.characters import LINE_END_HYPHEN, Characters, face
from sbc_lab.text.formats.raised import raised

_LEADER = re.compile(r"\.(?: ?\.){4,}+")
_ACCENTS = dict(
    zip(
        "´`¨ˆ^˜~¯˘˙˚˝ˇ¸˛",
        "\u0301\u0300\u0308\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_DROPPED = "\0"  # holds a character's place until the words are cut
_UNTIDY = re.compile("[\0\xad\u0300-\u036f\u2e80-\u2fdf\ud800-\udfff\uf900-\ufdff\ufe70-\ufefc]")
# Kangxi radicals, ligatures and Arabic letters' forms, which stand for ordinary characters.
_SHAPES = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
_RADICALS = str.maketrans(  # those that Unicode does not normalise
    "⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲",
    "民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀",
)
INITIAL = re.compile(r"[\"“‘'«]?[A-ZÀ-ÞΑ-ΩА-Я]")
_DROP_CAP = re.compile(rf"{INITIAL.pattern}(?=[^\W\d_])")
LARGER = 1.8  # times the text's size, from which a lone capital is an initial
_BULLET = re.compile("[\ue000-\uf8ff\x7f-\x9f‰•◦▪▫■●○‣·∙➢►▶❖♦◆]")
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])


@dataclass(slots=True, eq=False)
class Line:
    """Words, where each starts and ends, and the type that they are set in."""

    words: list[str]
    lefts: MutableSequence[float]
    rights: MutableSequence[float]
    top: float
    bottom: float
    size: float
    bold: bool = False
    italic: bool = False
    widest_gap: float = 0.0
    is_code: bool = False  # whether it is monospaced, in a document that is not
    in_cells: bool = False  # whether each of its words is a whole cell of a table
    filled: bool = False  # whether it holds a form field's value
    opens: tuple[tuple[str, int], ...] = ()  # the titles and levels of the bookmarks to it
    is_title: bool = False  # whether it is a bookmark's title, or a part of one
    text: str = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)

    def __post_init__(self) -> None:
        self.text = " ".join(self.words)
        first, last = (0, -1) if self.lefts[0] <= self.lefts[-1] else (-1, 0)
        self.left, self.right = self.lefts[first], self.rights[last]


def page_lines(characters: Characters) -> list[Line]:
    """The lines in the order in which they are drawn, which is nearly always that of reading."""
    return _lines(
        characters, _LEADER.sub(lambda dots: " " * len(dots[0]), _with_accents(characters))
    )


def _lines(characters: Characters, text: str, initials: Sequence[int] = ()) -> list[Line]:
    """Starts again if it finds words that are cropped away, or `initials` that touch a word."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    space = _IS_SPACE.take(codes, mode="clip")
    hyphen = codes == ord(LINE_END_HYPHEN)
    cut = hyphen.copy()
    cut[list(initials)] = True
    first = ~space & _previous(space | cut)
    last = ~space & (_next(space) | cut)
    starts, ends = first.nonzero()[0], last.nonzero()[0]
    if not len(starts):
        return []
    parted = " ".join(text[a + 1 : b + 1] for a, b in pairwise([-1, *initials, len(text)]))
    words = parted.replace(LINE_END_HYPHEN, "- ").split()

    # Asking where a character is takes most of the time, so only those at the edges are asked.
    digit = (codes >= ord("0")) & (codes <= ord("9"))
    asked = (first | last | (digit & ~_next(digit))).nonzero()[0]
    lefts, tops, rights, bottoms = characters.boxes(asked)
    heads, tails = first[asked].nonzero()[0], last[asked].nonzero()[0]
    left, right = np.minimum(lefts[heads], lefts[tails]), np.maximum(rights[heads], rights[tails])
    top, bottom = np.maximum.reduceat(tops, heads), np.minimum.reduceat(bottoms, heads)
    heights = tops - bottoms
    tall = starts[heights[heads] > (LARGER + 0.3) * heights[tails]].tolist()
    if not initials and (found := [m.end() - 1 for at in tall if (m := _DROP_CAP.match(text, at))]):
        return _lines(characters, text, found)

    # PDFium's own line ends are missing after some words, and follow every raised mark.
    height = np.minimum((top - bottom)[1:], (top - bottom)[:-1])
    shared = np.minimum(top[1:], top[:-1]) - np.maximum(bottom[1:], bottom[:-1])
    ended = np.zeros(len(starts) + 1, bool)
    ended[starts.searchsorted(((codes == ord("\n")) | hyphen).nonzero()[0], "right")] = True
    ended = ended[1:-1]
    back = (left[1:] < left[:-1] - height / 2) & (ended | (shared < 0.7 * height))
    breaks = (shared < 0.35 * height) | back | (ended & (height <= 0))
    for at in ((top - bottom)[:-1] > LARGER * height).nonzero()[0].tolist():
        if INITIAL.fullmatch(words[at]) and shared[at] > 0 and not words[at + 1][:2].istitle():
            breaks[max(at - 1, 0) : at + 1] = True  # an initial is a line of its own
    opens = np.concatenate(([True], breaks))
    gaps = np.concatenate(([0], np.where(breaks, 0, left[1:] - right[:-1])))
    edges = opens.nonzero()[0]

    west, north, east, south = characters.visible
    seen = (right >= west) & (left <= east) & (top >= south) & (bottom <= north)
    if not seen.all():  # a phrase that only runs over the page's edge is kept whole
        phrases = np.cumsum(opens | (gaps > 2 * (top - bottom)))
        if len(cropped := (~np.isin(phrases, phrases[seen])).nonzero()[0]):
            kept = list(text)
            for start, end in zip(starts[cropped], ends[cropped] + 1, strict=True):
                kept[start:end] = " " * (end - start)
            return _lines(characters, "".join(kept))

    rise = (bottoms[1:] - bottoms[:-1]) / np.maximum(np.maximum(heights[1:], heights[:-1]), 1e-3)
    stepped = np.abs(rise) > 0.17
    stepped[heads[edges[1:]] - 1] = False  # the step from one line to the next
    marks = {}
    for at in stepped.nonzero()[0].tolist():
        high, low = (at + 1, at) if rise[at] > 0 else (at, at + 1)
        marks[int(heads.searchsorted(high, "right")) - 1] = int(asked[low])
    attached = set()  # words that belong to the one before: a mark, and what closely follows it
    for number, beside in sorted(marks.items()):
        span = range(starts[number], ends[number] + 1)
        near = not opens[number] and gaps[number] < (top[number] - bottom[number]) / 2
        written = _with_marks(characters, text, span, beside, words[number - 1] * bool(near))
        if written is not None:
            words[number] = written.lstrip()
            if near and written[0] != text[span[0]] and written[0] != " ":
                attached.add(number)
            if (
                number + 1 < len(words)
                and not opens[number + 1]
                and words[number + 1][0] in ",.;:)"
            ):
                attached.add(number + 1)
    for run in _runs_of_letters(starts == ends, opens):
        spaced = _letter_spaced(characters, words[run], starts[run], gaps[run])
        attached.update(run.start + number for number in spaced)
    if _UNTIDY.search(text):
        words = [word if word.isascii() and "\0" not in word else _tidied(word) for word in words]

    joins = sorted(attached, reverse=True)
    bounds = np.concatenate((edges, [len(words)]))
    middles = (bounds[:-1] + bounds[1:]) // 2
    rows = zip(
        pairwise(bounds.tolist()),
        starts[middles].tolist(),
        tops[heads[middles]].tolist(),
        bottoms[heads[middles]].tolist(),
        np.maximum.reduceat(gaps, edges).tolist(),
        strict=True,
    )
    word_lefts, word_rights = array("f", left.tobytes()), array("f", right.tobytes())
    sizes: dict[tuple[bytes, int], float] = {}  # by font and height
    lines = []
    for (a, b), middle, line_top, line_bottom, gap in rows:
        key = characters.font(middle), round(20 * (line_top - line_bottom))
        size = sizes.get(key) or sizes.setdefault(key, characters.size(middle))
        bold, italic, code = face(key[0])
        if bold or italic or code:  # it counts only if the whole line has it
            for end in (int(starts[min(a + (len(words[a]) < 3), b - 1)]), int(starts[b - 1])):
                faces = face(characters.font(end))
                bold, italic, code = bold and faces[0], italic and faces[1], code and faces[2]
        if len(words[a]) == 1 and _BULLET.match(words[a]):
            words[a] = "•"
        parts = words[a:b], word_lefts[a:b], word_rights[a:b]
        while joins and joins[-1] < b:
            at = joins.pop() - b + len(parts[0])
            parts[0][at - 1] += parts[0].pop(at)
            del parts[1][at], parts[2][at - 1]
        size = size if size > 0 else 1.0
        lines.append(Line(*parts, line_top, line_bottom, size, bold, italic, gap, code))
    return lines


def _runs_of_letters(single: NDArray[np.bool_], opens: NDArray[np.bool_]) -> Iterator[slice]:
    """Each run of three or more words of one character on a line."""
    linked = single[:-1] & single[1:] & ~opens[1:]
    for run in re.finditer(b"\1\1+", linked.tobytes()):
        yield slice(run.start(), run.end() + 1)


def _letter_spaced(
    characters: Characters, letters: list[str], starts: NDArray[np.intp], gaps: NDArray[np.float64]
) -> list[int]:
    """Which of some lone letters go on with a word that is spaced out, as in "O P E N".

    Letters with typed spaces between them, all alike, are a list; so is a part of the alphabet.
    """
    spelt = "".join(letters)
    if sum(map(str.isalpha, spelt)) < max(3, len(spelt) / 2) or spelt.lower() in ascii_lowercase:
        return []
    if len(spelt) < 5 and not spelt.isupper():
        return []  # a formula's variables
    size, usual = characters.size(int(starts[0])), float(np.quantile(gaps[1:], 0.4))
    inner = [n for n in range(1, len(letters)) if gaps[n] < usual + 0.15 * size]
    typed = not characters.is_generated(int(starts[1]) - 1)
    return [] if usual > 0.9 * size or (typed and len(inner) == len(letters) - 1) else inner


def _previous(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The flag of the character before each; True for the first."""
    return np.concatenate(([True], flags))[:-1]


def _next(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The flag of the character after each; True for the last."""
    return np.concatenate((flags, [True]))[1:]


def _with_accents(characters: Characters) -> str:
    """The text with each accent that is drawn over a letter put after it, as a combining mark."""
    text = characters.text
    places = [match.start() for match in _ACCENT.finditer(text)]
    letters = list(text) if places else []
    for at in places:
        near = [n for n in (at + 1, at - 1, at + 2, at - 2) if 0 <= n < len(text)]
        near = [n for n in near if letters[n].isalpha() and text[n] not in _ACCENTS]
        near = [n for n in near if abs(n - at) == 1 or text[(n + at) // 2] == " "]
        lefts, _, rights, _ = characters.boxes(np.array([at, *near]))
        middle = (lefts[0] + rights[0]) / 2
        under = [n for n, a, b in zip(near, lefts[1:], rights[1:], strict=True) if a < middle < b]
        if under:
            letter = {"ı": "i", "ȷ": "j"}.get(letters[under[0]], letters[under[0]])
            start, end = sorted((at, under[0]))
            letters[start : end + 1] = [letter, *_DROPPED * (end - start - 1), _ACCENTS[text[at]]]
    return "".join(letters) if places else text


def _with_marks(
    characters: Characters, text: str, word: range, beside: int, before: str
) -> str | None:
    """A word with its raised characters written apart; None if it has none.

    `beside` is a character on the line itself, and `before` the word that this one touches.
    """
    baseline, size = characters.baseline(beside), characters.size(beside)
    largest = size * (1.02 if beside in word else 0.9)

    def is_raised(index: int) -> bool:
        lifted = characters.baseline(index) > baseline + 0.18 * size
        return lifted and characters.size(index) < largest and text[index] not in _ACCENTS.values()

    if len(word) > 200 or text[word[-1]] == "]":
        return None
    runs = [(up, "".join(text[n] for n in run)) for up, run in groupby(word, is_raised)]
    written = ""
    for (up, run), (_, after) in zip(runs, [*runs[1:], (False, "")], strict=True):
        if up and after[:1] in ("/", "⁄"):
            written += f" {run}"  # a fraction
        elif up:
            mark = raised(before + written, run)
            written += mark + " " * (mark[-1] == "]" and after[:1].isalnum())
        else:
            written += run
    return written.replace(LINE_END_HYPHEN, "-") if any(up for up, _ in runs) else None


def _tidied(word: str) -> str:
    word = word.replace(_DROPPED, "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = _SHAPES.sub(lambda run: unicodedata.normalize("NFKC", run[0]).translate(_RADICALS), word)
    return unicodedata.normalize("NFC", word) or "\ufffd"
