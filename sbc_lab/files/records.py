"""The values of a JSON or JSON Lines file, read one at a time, each with its place in the file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sbc_lab.common.errors import InputError, brief
from sbc_lab.files import limits
from sbc_lab.files.encoding import decode_chunks, unix_lines
from sbc_lab.files.unpack import peek, read_chunks, refuse_other_kinds

_BETWEEN = re.compile(r"[\s,\ufeff]*")  # joined files leave byte-order marks between records
_HINTS = (
    (r"[“”]", "JSON needs straight quotes, not curly ones"),
    (r"'", "JSON needs double quotes, not single ones"),
    (r"#|//|/\*", "JSON has no comments"),
    (r"True|False|None", "JSON writes true, false and null"),
    (r",?\s*[]}]", "perhaps a comma too many, or a bracket that does not match"),
    (r"[\n\t]", "inside quotes, write a line end as \\n and a tab as \\t"),
)


def read_records(path: Path, encoding: str | None = None) -> Iterator[tuple[str, Any]]:
    """Each top-level value, or each item of a top-level array, after a place like "line 3"."""
    head, chunks = peek(read_chunks(path), b"")
    refuse_other_kinds(head, path, "JSON")
    pieces = unix_lines(decode_chunks(chunks, str(path), encoding))
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    text, at, line = "", 0, 1
    while True:
        gap = _BETWEEN.match(text, at)
        assert gap is not None
        line, at = line + gap[0].count("\n"), gap.end()
        place = f"{path}, line {line}"
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            unfinished = error.pos > len(text) - 12 or error.msg.startswith("Unterminated")
            if len(text) - at > limits.JSON_RECORD:
                raise _too_long(place) from None
            if unfinished and (more := _read(pieces, len(text) - at)):
                text, at = text[at:] + more, 0
                continue
            if at == len(text):
                return
            raise _not_json(error, path, line, at) from None
        except RecursionError:
            raise _too_deep(place) from None
        except ValueError as error:  # a repeated key, or a number of thousands of digits
            raise InputError(f"{place}: {error}") from None
        if end - at > limits.JSON_RECORD:
            raise _too_long(place)
        if text.count("{", at, end) + text.count("[", at, end) > limits.JSON_DEPTH:
            _check_depth(value, place)
        if isinstance(value, list):
            yield from ((f"line {line}, item {n}", item) for n, item in enumerate(value, 1))
        else:
            yield f"line {line}", value
        line, at = line + text.count("\n", at, end), end


def _read(pieces: Iterator[str], least: int) -> str:
    """More than `least` characters, so that a long record is parsed only a few times over."""
    parts = []
    while least >= 0 and (piece := next(pieces, None)) is not None:
        parts.append(piece)
        least -= len(piece)
    return "".join(parts)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        for key, value in pairs:
            if result[key] is not value and result[key] != value:
                raise ValueError(f"the key {brief(key)} stands twice in one object")
    return result


def _check_depth(value: Any, place: str) -> None:
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        nested = [
            v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list)
        ]
        if not nested:
            return
        level = [inner for items in nested for inner in items]
    raise _too_deep(place)


def _too_deep(place: str) -> InputError:
    return InputError(f"{place}: JSON nested deeper than the limit of {limits.JSON_DEPTH} levels")


def _too_long(place: str) -> InputError:
    return InputError(
        f"{place}: a JSON record longer than the limit of {limits.JSON_RECORD:,} characters"
    )


def _not_json(error: json.JSONDecodeError, path: Path, line: int, start: int) -> InputError:
    rest = error.doc[error.pos : error.pos + 200]
    if not rest.strip() or error.msg.startswith("Unterminated"):
        return InputError(f"{path}, line {line}: the file ends inside this record; it is cut short")
    here = line + error.doc.count("\n", start, error.pos)
    hint = next((f"; {hint}" for sign, hint in _HINTS if re.match(sign, rest)), "")
    if here > line and rest.startswith("{"):
        hint = f"; is the record that starts on line {line} closed?"
    cause = error.msg.removesuffix(" at")
    return InputError(
        f"{path}, line {here}: is not JSON at {brief(rest.partition(chr(10))[0] or rest[0], 30)}: "
        f"{cause[0].lower()}{cause[1:]}{hint}"
    )
