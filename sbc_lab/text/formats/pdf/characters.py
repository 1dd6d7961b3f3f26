"""The characters of one page, and where and how each is drawn."""

import ctypes
import math
import re
from collections import deque
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

LINE_END_HYPHEN = "\ufffe"  # PDFium's sign for a hyphen at the end of a line


def _unchecked(function: Any, result: Any) -> Any:
    """A function of PDFium's without the checks of its arguments, which double its time."""
    bare = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    bare.argtypes = None  # type: ignore[assignment]
    return bare


_get_box = _unchecked(raw.FPDFText_GetLooseCharBox, None)
_get_font = _unchecked(raw.FPDFText_GetFontInfo, ctypes.c_int)
_get_matrix = _unchecked(raw.FPDFText_GetMatrix, None)
_get_origin = _unchecked(raw.FPDFText_GetCharOrigin, None)
_get_size = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
_get_code = _unchecked(raw.FPDFText_GetUnicode, ctypes.c_uint)
_is_generated = _unchecked(raw.FPDFText_IsGenerated, ctypes.c_int)
_NAME = 128  # bytes of a font's name
_BATCH = 4096
_BOXES = (ctypes.c_float * (4 * _BATCH))()  # shared, as only one thread at a time uses PDFium
_FILLED = np.ctypeslib.as_array(_BOXES).reshape(-1, 4)
_PLACES = [ctypes.byref(_BOXES, 16 * number) for number in range(_BATCH)]
_BOLD = re.compile(rb"(?i:bold|black|heavy|demi|medi)|CMBX|SFBX|[-.,](?:Bd|B|BI|Blk|Hv)(?![a-z])")
_ITALIC = re.compile(rb"(?i:ital|obli)|CMTI|[-.,a-z](?:It|I|BI)$")
_MONOSPACED = re.compile(
    rb"(?i:courier|mono(?!t)|consol|typewriter|menlo|monaco|sourcecode)|NimbusMon|(?:CM|SF|EC)S?L?TT"
)


class Characters:
    """Coordinates are turned so that most of the text runs to the right, with y upward."""

    def __init__(self, page: Any, visible: tuple[float, float, float, float]) -> None:
        """`visible` is the left, bottom, right and top of what a viewer shows of the page."""
        self._address = ctypes.byref(page.contents)
        self._matrix = raw.FS_MATRIX()
        self._name = ctypes.create_string_buffer(_NAME)
        count = max(0, raw.FPDFText_CountChars(page))
        # A power of two, as ctypes makes a new class for each length.
        buffer = (ctypes.c_ushort * (2 << count.bit_length()))()
        written = raw.FPDFText_GetText(page, 0, count, buffer)
        self.text = str(memoryview(buffer)[: max(written - 1, 0)], "utf-16-le", "replace")
        if len(self.text) != count:  # a character's place in the text must be its number
            codes = map(_get_code, repeat(self._address), range(count))
            self.text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
            self.text = self.text.replace("\x02", LINE_END_HYPHEN)
        drawn = [n for n in range(0, count, 1 + count // 9) if not self.text[n].isspace()]
        turns = [self._quarter_turns(index) for index in drawn]
        self.turns = max(range(4), key=turns.count)
        left, bottom, right, top = visible
        for _ in range(self.turns):
            left, top, right, bottom = bottom, -left, top, -right
        self.visible = left, top, right, bottom

    def boxes(self, indices: NDArray[np.intp]) -> NDArray[np.float32]:
        """The left, top, right and bottom of the room that each character takes, as four rows."""
        sides = np.empty((4, len(indices)), np.float32)
        for start in range(0, len(indices), _BATCH):
            batch = indices[start : start + _BATCH].tolist()
            deque(map(_get_box, repeat(self._address), batch, _PLACES), 0)
            sides[:, start : start + _BATCH] = _FILLED[: len(batch)].T
        if not np.isfinite(sides).all():
            sides = np.nan_to_num(sides)
        for _ in range(self.turns):
            left, top, right, bottom = sides
            sides = np.array([bottom, -left, top, -right])
        return sides

    def baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        _get_origin(self._address, index, ctypes.byref(x), ctypes.byref(y))
        return (y.value, -x.value, -y.value, x.value)[self.turns]

    def size(self, index: int) -> float:
        """The type's size in points."""
        _get_matrix(self._address, index, ctypes.byref(self._matrix))
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return abs(float(_get_size(self._address, index))) * scale

    def is_generated(self, index: int) -> bool:
        """Whether a space is PDFium's guess from a gap, and not in the file."""
        return bool(_is_generated(self._address, index) == 1)

    def font(self, index: int) -> bytes:
        fits = 0 < _get_font(self._address, index, self._name, _NAME, None) <= _NAME
        return self._name.value if fits else b""

    def _quarter_turns(self, index: int) -> int:
        _get_matrix(self._address, index, ctypes.byref(self._matrix))
        across, up = self._matrix.a, self._matrix.b
        return (0 if across >= 0 else 2) if abs(across) >= abs(up) else (1 if up > 0 else 3)


@lru_cache(256)
def face(font: bytes) -> tuple[bool, bool, bool]:
    """Whether a font is bold, italic and monospaced, by its name."""
    return bool(_BOLD.search(font)), bool(_ITALIC.search(font)), bool(_MONOSPACED.search(font))


def pdfium_text(function: Any, *arguments: object) -> str:
    """The text from one of PDFium's functions that fill a buffer with UTF-16, on one line."""
    size = function(*arguments, None, 0)
    function(*arguments, buffer := (ctypes.c_ushort * (size // 2))(), size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").replace("\0", "").split())
