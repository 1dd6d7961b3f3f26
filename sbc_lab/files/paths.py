"""Which files a path, a folder or a glob stands for, in what order, and under what names."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sbc_lab.common.errors import InputError
from sbc_lab.common.storage import as_path

HTML = (".html", ".htm", ".xhtml")
MARKDOWN = (".md", ".markdown")
JSON = (".jsonl", ".ndjson", ".json")
TEXTS = ("", ".txt", ".text", ".rst", ".pdf", ".docx", ".epub", *HTML, *MARKDOWN)
TABLES = (".csv", ".tsv", ".parquet", *JSON)
PACKED = (".gz", ".bz2", ".xz", ".zip")
_SYSTEM = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__")


class FoundFiles(NamedTuple):
    """What one path stands for."""

    source: Path
    files: list[Path]
    unread: list[str]  # a line for each file that is left out, with the cause
    named: bool  # whether `source` is itself the file


def expand(paths: object, suffixes: Sequence[str] = TEXTS) -> Iterator[FoundFiles]:
    """Look up one file, folder or glob, or each of several. A folder gives only `suffixes`."""
    several = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
    given = list(paths) if several and isinstance(paths, Iterable) else [paths]
    if not given:
        raise InputError("no file, folder or glob was given")
    for source in map(as_path, given):
        if os.path.exists(source) and not os.path.isdir(source):
            yield FoundFiles(source, [source], [], named=True)
            continue
        found = FoundFiles(source, [], [], named=False)
        seen: set[str] = set()
        for match in [source] if os.path.isdir(source) else _matches(source):
            _collect(match, found, seen, suffixes, chosen=True)
        found.files.sort(key=_natural)
        yield found


def document_names(files: Sequence[Path]) -> list[str]:
    """A name for each file: its path from the deepest folder that holds them all."""
    full = [Path(os.path.abspath(file)) for file in files]
    shared = len(os.path.commonprefix([file.parent.parts for file in full]))  # noqa: RUF071
    names = ("/".join(file.parts[shared:]) for file in full)
    return [os.fsencode(name).decode(errors="replace") for name in names]


def suffix(path: Path) -> str:
    """The suffix that names a file's format: ".md" for "notes.MD.gz", and none for "part.01"."""
    inner = Path(path.stem) if path.suffix.lower() in PACKED else path
    return inner.suffix.lower() if re.fullmatch(r"\.\d?[^\W\d]\w*", inner.suffix) else ""


def _matches(pattern: Path) -> list[Path]:
    if not re.search(r"[*?[]", str(pattern)):
        raise InputError(f"{pattern}: no such file or folder")
    root = next((folder for folder in pattern.parents if os.path.isdir(folder)), Path())
    # The part that exists is taken as written, for a folder may have brackets in its name.
    names = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)
    if not names:
        raise InputError(f"{pattern}: no file matches")
    # Files come first, so that one which the glob names is not judged by its suffix.
    return sorted((root / name for name in names), key=lambda p: (os.path.isdir(p), _natural(p)))


def _collect(
    path: Path, found: FoundFiles, seen: set[str], suffixes: Sequence[str], *, chosen: bool
) -> None:
    real = os.path.realpath(path)
    if real in seen:  # a link back to a folder above, or a second way to one file
        return
    seen.add(real)
    if os.path.isdir(path):
        try:
            inside = sorted(path.iterdir(), key=_natural)
        except OSError as error:
            found.unread.append(f"{path}: cannot be read: {error.strerror}")
            return
        for entry in inside:
            if not entry.name.startswith((".", "~$")) and entry.name.lower() not in _SYSTEM:
                _collect(entry, found, seen, suffixes, chosen=False)
    elif not os.path.isfile(path):
        found.unread.append(f"{path}: is a broken link or not a regular file")
    elif chosen or suffix(path) in suffixes:
        found.files.append(path)
    elif suffix(path) in TABLES:
        found.unread.append(f"{path}: is a table, which is read with column=")
    else:
        wanted = "text" if suffixes == TEXTS else "a table"
        found.unread.append(f"{path}: {suffix(path) or 'none'} is not a known suffix for {wanted}")


def _natural(path: Path) -> tuple[list[list[str | int]], str]:
    """A sort key that puts "part2" before "Part10", the same on every system."""
    pieces = (re.split(r"([0-9]+)", part.casefold()) for part in path.parts)
    return [[int(p) if i % 2 else p for i, p in enumerate(part)] for part in pieces], str(path)
