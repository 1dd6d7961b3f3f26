"""The lines of scanned pages, read by RapidOCR and cached for each file and page."""

import hashlib
import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sbc_lab.common.errors import LabError, import_extra
from sbc_lab.common.progress import progress
from sbc_lab.common.storage import atomic_write, cache_folder
from sbc_lab.text.formats.pdf.lines import Line
from sbc_lab.text.formats.pdf.pages import page_picture
from sbc_lab.text.formats.pdf.scanned_lines import Phrase, find_gutter, scanned_lines

_FORMAT = 1  # of the cache
_SIDE = 2000  # pixels along a page's longer side, the most that RapidOCR takes
_SURE = 0.85  # the mean confidence of a page's characters, from which it is taken to be upright
_INK = 0.7  # of a page's mean brightness
_LOCK = threading.Lock()


class NoOcr(LabError):
    """The `ocr` extra is not installed."""


def read_scans(data: bytes, name: str, numbers: Sequence[int]) -> list[list[Line]]:
    """The lines of the pages that have these numbers, from 0."""
    digest = hashlib.sha256(data).hexdigest()
    pages = []
    for number in progress(numbers, "Reading scans", unit="page"):
        path = cache_folder() / "ocr" / f"{digest}-{number}-{_FORMAT}.json"
        if (phrases := _cached(path)) is None:
            phrases = _recognise(*page_picture(data, name, number, _SIDE))
            with suppress(OSError, LabError):  # reading needs no cache
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.parent.chmod(0o700)  # it holds the user's text
                with atomic_write(path) as file:
                    file.write(json.dumps(phrases).encode())
                path.chmod(0o600)
        pages.append(scanned_lines(phrases))
    return pages


def _cached(path: Path) -> list[Phrase] | None:
    try:
        return [
            Phrase(text.strip(), *map(float, box)) for text, *box in json.loads(path.read_bytes())
        ]
    except (OSError, ValueError, TypeError, AttributeError):
        return None


@cache
def _engine(rapidocr: Any) -> Any:
    """Its classifier of upside-down lines is off: it also turns over long upright ones."""
    return rapidocr.RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


def _recognise(picture: NDArray[np.uint8], scale: float) -> list[Phrase]:
    try:
        import_extra("onnxruntime", "ocr")
        engine = _engine(import_extra("rapidocr", "ocr"))
    except LabError as error:
        raise NoOcr(f"to read it by OCR, {error}") from error
    if picture.min() == picture.max():
        return []
    page = upright = Image.fromarray(picture.reshape(picture.shape[:2]))
    phrases: list[Phrase] = []
    most = 0.0
    with _LOCK:
        for turn in (0, 180, 90, 270):  # it may have been scanned upside down or on its side
            turned = page.rotate(turn, expand=True)
            slant = _slant(np.asarray(turned))
            turned = turned.rotate(-slant, Image.Resampling.BICUBIC, fillcolor=255)
            found, sure = _detected(engine, turned)
            if sure > most:
                most, phrases, upright = sure, found, turned
            if sure >= _SURE * sum(len(phrase.text) for phrase in found):
                break
        if (gutter := find_gutter(phrases)) is not None:
            phrases = [part for p in phrases for part in _parted(engine, upright, p, gutter)]
    return [Phrase(p.text, *(place / scale for place in p[1:])) for p in phrases]


def _detected(engine: Any, page: Image.Image) -> tuple[list[Phrase], float]:
    """A page's phrases, in pixels, and how many of their characters are likely to be right."""
    found = engine(np.asarray(page), use_det=True)
    if not getattr(found, "txts", None):
        return [], 0
    phrases, sure = [], 0.0
    for text, box, score in zip(found.txts, found.boxes.tolist(), found.scores, strict=True):
        xs, ys = zip(*box, strict=True)  # clockwise from the top left
        if text := " ".join(text.split()):
            phrases.append(Phrase(text, min(xs), max(xs), -sum(ys) / 4, ys[3] - ys[0]))
            sure += len(text) * score * (max(xs) - min(xs) > max(ys) - min(ys))
    return phrases, sure


def _parted(engine: Any, page: Image.Image, phrase: Phrase, gutter: float) -> Iterator[Phrase]:
    """A phrase that OCR ran over the blank between two columns is read again, a side at a time."""
    top, bottom = (-phrase.middle + side * phrase.height / 2 for side in (-1, 1))
    cut = gutter - phrase.height / 3
    strip = np.asarray(page.crop((gutter - 0.7 * phrase.height, top, gutter - 2, bottom)))
    if not phrase.left < cut < phrase.right or (strip < _INK * np.asarray(page).mean()).any():
        yield phrase
        return
    for left, right in ((phrase.left, cut), (cut, phrase.right)):
        if right - left > phrase.height:
            found = engine(np.asarray(page.crop((left, top, right, bottom))), use_det=False)
            if text := " ".join("".join(getattr(found, "txts", None) or ()).split()):
                yield phrase._replace(text=text, left=left, right=right)


def _slant(picture: NDArray[np.uint8]) -> float:
    """The angle of the lines, in degrees: that along which the ink gathers in the fewest rows."""
    y, x = np.nonzero(picture[:, ::8] < _INK * picture.mean())

    def gathering(angle: float) -> float:
        rows = np.rint(y + 8 * x * np.tan(np.radians(angle)) + picture.shape[1]).astype(int)
        return float(np.square(np.bincount(rows)).sum())

    return max(sorted((tenths / 10 for tenths in range(-50, 51)), key=abs), key=gathering)
