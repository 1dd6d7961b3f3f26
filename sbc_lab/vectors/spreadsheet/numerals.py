"""Numbers as programs and spreadsheets write them, with a decimal point or a decimal comma.

"1,000" and "1.000" may be one or a thousand. Another number in the file usually shows which. If
none does, the file is refused, unless every number but 0 has three decimals and the mark is the
usual one for the delimiter.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbc_lab.common.errors import InputError, brief

_PLAIN = re.compile(r"[-+−]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+−]?[0-9]+)?")
_GROUPED = re.compile(r"[-+−]?[1-9][0-9]{0,2}(?:(?:,[0-9]{3})+\.|(?:\.[0-9]{3})+,)[0-9]+")
_SPACED = re.compile(r"[-+−]?[1-9][0-9]{0,2}(?:[\xa0\u202f'’][0-9]{3})+(?:[.,][0-9]+)?")
_DOUBTFUL = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234: a fraction, or thousands
_NOT_FINITE = re.compile(r"(?i)[-+]?(?:nan(?:\(\w*\))?|inf|infinity)")
_MISSING = re.compile(r"(?i)n/?a|null|none|#[a-z/0]+[!?]?")


class Row(NamedTuple):
    line: int
    word: str
    numbers: str  # still as text, with one separator between each two; equally many in every row


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell) or _SPACED.fullmatch(cell))


def is_value(cell: str) -> bool:
    """A number, or what a program writes in place of one that it lacks."""
    return is_number(cell) or bool(_NOT_FINITE.fullmatch(cell) or _MISSING.fullmatch(cell))


def is_integer(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[0-9]+", cell))


class NumberReader:
    """Parses one file's rows, and learns from them which decimal mark the file uses."""

    def __init__(self, name: str, separator: str, usual_mark: str) -> None:
        self._name = name
        self._separator = separator
        self._usual_mark = usual_mark
        self._proven: set[str] = set()  # marks seen where they cannot be grouping thousands
        self._bare = False  # an integer among them suggests that they all are
        self._doubtful: dict[str, tuple[int, str]] = {}

    def parse(self, rows: Sequence[Row]) -> NDArray[Any]:
        """The rows' numbers: int64 if they are all written as integers, and else float64."""
        texts = [row.numbers for row in rows]
        marks = {m for m in ".," if m != self._separator and any(m in text for text in texts)}
        self._bare = self._bare or (not marks and any(text.strip("-+0 \t,;|") for text in texts))
        if marks <= self._proven and all(texts):
            with suppress(ValueError):
                return self._load([t.replace(",", ".") for t in texts] if "," in marks else texts)
        texts = [self._checked(row) for row in rows]
        try:
            return self._load(texts)
        except ValueError:  # all that is left to go wrong
            line = max(rows, key=lambda r: max(map(len, r.numbers.split(self._separator)))).line
            raise InputError(
                f"{self._name}, line {line}: an integer too large for 64 bits"
            ) from None

    def finish(self) -> None:
        """Refuse a file in which nothing showed what the mark in "1,234" means."""
        for mark, (line, cell) in self._doubtful.items():
            if mark not in self._proven and (
                mark != self._usual_mark or self._proven or self._bare
            ):
                raise InputError(
                    f"{self._name}, line {line}: {cell!r} may be a fraction or "
                    f"{cell.replace(mark, '')}; save the numbers with no thousands separator, or "
                    "with another number of decimals than three"
                )

    def _load(self, texts: list[str]) -> NDArray[Any]:
        whole = not any(sign in text for text in texts for sign in ".eEnN")
        # Some versions of NumPy pass an integer that overflows through a float, in silence.
        if whole and any(int(n) >> 63 for n in re.findall("[0-9]{19,}", " ".join(texts))):
            raise ValueError("overflow")
        kind = np.int64 if whole else np.float64
        return np.loadtxt(texts, dtype=kind, delimiter=self._separator, comments=None, ndmin=2)

    def _checked(self, row: Row) -> str:
        """A row's numbers in the plain form, or a refusal that names the first bad one."""
        cells = [cell.strip() for cell in row.numbers.split(self._separator)]
        for index, cell in enumerate(cells):
            if _NOT_FINITE.fullmatch(cell):
                cells[index] = cell.partition("(")[0]
                continue
            if not is_number(cell):
                cause = f"is {brief(cell)}, which is not a number" if cell else "is missing"
                place = f"{self._name}, line {row.line}"
                raise InputError(f"{place}: number {index + 1} of {brief(row.word)} {cause}")
            mark = max(".,", key=cell.rfind)
            if _DOUBTFUL.fullmatch(cell):
                self._doubtful.setdefault(mark, (row.line, cell))
            elif mark in cell:
                self._proven.add(mark)
            else:
                self._bare = self._bare or cell.strip("-+−0") != ""
            digits = re.sub(f"[^-+0-9eE{mark}]", "", cell.replace("−", "-"))
            cells[index] = digits.replace(",", ".")
        return self._separator.join(cells)
