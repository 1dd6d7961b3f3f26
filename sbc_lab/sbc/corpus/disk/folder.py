"""The files of an index's folder. Each is named by its content's hash, and the manifest lists them.

A writer holds the folder's lock, puts its files beside the old ones and replaces the manifest
last, so the folder holds one whole index at every moment.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash

from sbc_lab.common.envelope import DamagedFile, Envelope, Record
from sbc_lab.common.errors import InputError, LabError, warn
from sbc_lab.common.storage import atomic_write, clear_drafts

FORMAT = "sbc-lab corpus"
VERSION = 3
MANIFEST = "corpus.json"
LOCK = ".sbc-lock"
WORK_FOLDER = ".sbc-build"  # what an unfinished `Corpus.build` goes on from
DATA_FILE = re.compile(
    r"[0-9a-f]{32}\.(words|counts|names|fields|lengths|sentences|tokenizer|text|order)"
)
QUIET_WAIT = 30  # seconds of waiting for another writer before the user is told


def _checksum(manifest: Record, _: Path) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(manifest, sort_keys=True).encode())


_ENVELOPE = Envelope("corpus", VERSION, _checksum, FORMAT, "checksum", checksum_last=True)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Be the folder's only writer. The system frees the lock of a process that is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK)
    made = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=QUIET_WAIT)
        except Timeout:
            warn(f"{folder}: waiting for another save or build in this folder to finish")
            lock.acquire()
    except OSError as error:
        raise LabError(f"{folder}: cannot be written: {error.strerror or error}") from error
    try:
        _ENVELOPE.check_replaceable(folder / MANIFEST)
        clear_drafts(folder)
        yield
    finally:
        with suppress(OSError):  # filelock tries again if the file that it waited for has gone
            (folder / LOCK).unlink()
        lock.release()
        with suppress(OSError):  # only a writer that failed leaves them empty
            for path in made:
                path.rmdir()


def write_file(folder: Path, kind: str, data: bytes | memoryview) -> str:
    path = folder / f"{xxhash.xxh3_128_hexdigest(data)}.{kind}"
    if not is_whole(path):
        with atomic_write(path, like=folder / MANIFEST, tidy=False) as file:
            file.write(data)
    return path.name


def is_whole(path: Path) -> bool:
    """Whether a data file is there, and holds what its name says."""
    digest, buffer = xxhash.xxh3_128(), memoryview(bytearray(1 << 18))
    try:
        with open(path, "rb", buffering=0) as file:
            while size := file.readinto(buffer):
                digest.update(buffer[:size])
    except OSError:
        return False
    return digest.hexdigest() == path.stem


def checked_file(folder: Path, name: str) -> Path:
    if not DATA_FILE.fullmatch(name) or not is_whole(folder / name):
        state = "is cut short or altered" if (folder / name).exists() else "is missing"
        raise DamagedFile(f"{folder / name}: {state}; save or build the index again")
    return folder / name


def write_manifest(folder: Path, manifest: Record) -> None:
    """Make written files the folder's index, and remove those of the one before."""
    text = json.dumps(_ENVELOPE.seal(manifest, folder / MANIFEST), indent=1)
    with atomic_write(folder / MANIFEST) as file:
        file.write(text.encode())
    remove_unlisted(folder, set())


def remove_unlisted(folder: Path, keep: set[str]) -> None:
    """Remove our files that the manifest doesn't list, but for those in `keep`."""
    with suppress(FileNotFoundError):
        text = (folder / MANIFEST).read_text(errors="replace")
        keep = keep | {match[0] for match in DATA_FILE.finditer(text)}
    for path in folder.iterdir():
        if path.name not in keep and DATA_FILE.fullmatch(path.name):
            with suppress(OSError):  # Windows keeps a file that is still mapped
                path.unlink()


def read_manifest(folder: Path) -> Record:
    path = folder / MANIFEST
    try:
        return _ENVELOPE.open(path.read_bytes(), path)
    except OSError as error:
        cause = f"{MANIFEST}: {error.strerror}" if folder.exists() else "no such folder"
        if (folder / WORK_FOLDER).exists():
            cause = "its build did not finish; call Corpus.build again to go on"
        raise InputError(f"{folder}: holds no saved corpus ({cause})") from error


def manifest_stamp(folder: Path) -> tuple[int, int] | None:
    """Something that changes with every save, even of the same corpus."""
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
