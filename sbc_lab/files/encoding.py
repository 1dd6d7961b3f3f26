"""From bytes to text, and from text to lines. chardet tells the encoding."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator

from sbc_lab.common.errors import InputError, brief

_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NOT_ASCII = re.compile(rb"[\0\x80-\xff]")
_LEAD_IN = 100  # bytes of ASCII that chardet is shown before the first that are not


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """A whole file's text, less any byte-order mark. Line ends are left as they are."""
    return "".join(decode_chunks([data], name, encoding))


def decode_chunks(
    chunks: Iterable[bytes],
    name: str,
    encoding: str | None = None,
    *,
    declared: str | None = None,
    errors: str = "strict",
) -> Iterator[str]:
    """Decode a file as it is read.

    A byte-order mark decides, then `encoding`. Otherwise the choice waits for the first bytes
    beyond ASCII. Unless those are Unicode, the encoding that the file `declared` outranks
    chardet's. With lenient `errors`, a file may have a few bad bytes, and one zero.
    """
    check_encoding(encoding)
    rest = iter(chunks)
    chunk = next(rest, b"")
    codec = next((codec for mark, codec in _MARKS if chunk.startswith(mark)), encoding)
    if not codec and chunk.isascii() and str(declared).startswith("iso2022"):
        codec = declared  # all its bytes are ASCII
    decoder = None
    line, first = 1, True
    while True:
        if codec is None and (not chunk.isascii() or chunk.count(0) > 1):
            chunk += next(rest, b"")  # the first accent may be this chunk's last byte
            codec = _detected(chunk)
            codec = codec if codec.startswith("utf") else declared or codec
        if codec is not None and decoder is None:
            decoder = codecs.getincrementaldecoder(codec)(errors)
        try:
            text = decoder.decode(chunk, final=not chunk) if decoder else chunk.decode("ascii")
        except UnicodeError as error:
            raise _undecodable(error, name, line, str(codec)) from None
        if "\0" in text and (errors == "strict" or text.count("\0") > 1):
            line += text.count("\n", 0, text.index("\0"))
            raise InputError(
                f"{name}, line {line}: holds a zero byte, so it is not a text file, "
                "unless it needs encoding='utf-16-le'"
            )
        if text:
            yield text.removeprefix("\ufeff") if first else text
        if not chunk:
            return
        line, first = line + text.count("\n"), first and not text
        chunk = next(rest, b"")


def unix_lines(pieces: Iterable[str]) -> Iterator[str]:
    """The same text with every CRLF or lone CR made a line feed."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    yield from filter(None, map(newlines.decode, pieces))
    if last := newlines.decode("", final=True):
        yield last


def split_lines(pieces: Iterable[str], name: object, limit: int) -> Iterator[str]:
    """Each line with its line feed, which the last may lack. One over `limit` is refused."""
    held: list[str] = []
    number, size = 1, 0
    for piece in pieces:
        for part in io.StringIO(piece):
            held.append(part)
            ends = part[-1] == "\n"
            size += len(part) - ends
            if size > limit:
                raise InputError(
                    f"{name}, line {number}: is longer than the limit of {limit:,} characters"
                )
            if ends:
                yield "".join(held)
                held, number, size = [], number + 1, 0
    if last := "".join(held).removesuffix("\x1a"):  # DOS's end-of-file mark
        yield last


def check_encoding(encoding: str | None) -> None:
    """Refuse anything but None and the name of a text encoding."""
    if encoding is not None:
        try:
            "a".encode(encoding)
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"encoding must be a name such as 'utf-8' or 'cp1250', not {brief(encoding)}"
            ) from None


def _detected(data: bytes) -> str:
    """The encoding of these bytes. What chardet takes for no text is read, or fails, as UTF-8."""
    import chardet

    first = beyond.start() if (beyond := _NOT_ASCII.search(data)) else 0
    found = chardet.detect(
        data[max(0, first - _LEAD_IN) :],
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
    )
    return (found["encoding"] or "utf-8").lower()


def _undecodable(error: UnicodeError, name: str, line: int, codec: str) -> InputError:
    if not isinstance(error, UnicodeDecodeError):
        return InputError(f"{name}, line {line}: is not {codec.upper()} ({error})")
    data = bytes(error.object)
    line += data[: error.start].decode(codec, "replace").count("\n")
    if error.reason in ("unexpected end of data", "truncated data") and len(data) < 4:
        return InputError(
            f"{name}, line {line}: ends in the middle of a {codec.upper()} character; "
            "it is cut short, or needs another encoding="
        )
    if b"\0" in data and not codec.lower().startswith(("utf-16", "utf-32")):
        return InputError(f"{name}, line {line}: holds binary data, so it is not a text file")
    return InputError(
        f"{name}, line {line}: byte 0x{data[error.start]:02X} is not {codec.upper()}; "
        "save the file as UTF-8, or name its encoding with encoding= (such as 'cp1252')"
    )
