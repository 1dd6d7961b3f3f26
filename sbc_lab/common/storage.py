"""Paths that a user names, where caches live, and how a file is replaced in one step."""

import os
import re
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sbc_lab.common.errors import InputError, LabError, brief

if sys.platform != "win32":
    import fcntl

StrPath = str | os.PathLike[str]
_DRAFT = ".sbc-draft-"  # how the name of a file starts until it is whole


def as_path(value: object, what: str = "a file's path") -> Path:
    """`value` as a path, with `~` expanded."""
    if not isinstance(value, str | os.PathLike) or not isinstance(text := os.fspath(value), str):
        raise InputError(f"expected {what}, not {brief(value)}")
    if not text or "\0" in text or "\n" in text:
        cause = ": it holds a null or a line break" if text else ""
        raise InputError(f"{brief(text)} is not {what}{cause}")
    if re.match(r"(https?|ftp):/", text):
        raise InputError(f"{text}: is a web address; download the file and give its path")
    return Path(os.path.expanduser(text))


def as_folder(value: object) -> Path:
    """`value` as the absolute path of a folder, which need not exist yet."""
    path = as_path(value, "a folder's path").absolute()
    try:
        with suppress(FileNotFoundError):
            if not stat.S_ISDIR(path.stat().st_mode):
                raise InputError(f"{path}: must be a folder, and this is a file")
    except OSError as error:
        raise InputError(f"{brief(str(path), 200)}: {error.strerror}") from error
    return path


def cache_folder() -> Path:
    """`SBC_LAB_CACHE`, or the platform's cache folder for this user. It may not exist yet."""
    import platformdirs

    if chosen := os.environ.get("SBC_LAB_CACHE"):
        return Path(chosen).expanduser()
    return platformdirs.user_cache_path("sbc-lab", appauthor=False, opinion=False)


@contextmanager
def atomic_write(
    path: StrPath, *, like: Path | None = None, private: bool = False, tidy: bool = True
) -> Iterator[BinaryIO]:
    """A binary file that takes `path`'s place only once it is whole and on the disk.

    A symbolic link is followed. The file gets the permissions of the one that it replaces, or of
    `like`; a `private` one is for its owner alone. `tidy` first clears the folder of drafts that
    killed programs left. Turn it off where other machines write too: they may not share locks.
    """
    target = Path(os.path.realpath(path))
    try:
        if os.path.lexists(target) and not target.is_file():
            kind = "a folder" if target.is_dir() else "no regular file"
            raise InputError(f"{path}: is {kind}, and a file's path is needed")
        target.parent.mkdir(parents=True, exist_ok=True)
        if tidy:
            clear_drafts(target.parent)
        model = like or target
        inherits = not private and model.exists()
        with _draft(target.parent, 0o600 if private or inherits else 0o666) as (draft, file):
            if inherits:
                copy_permissions(model, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":  # which renames no open file
                file.close()
            os.replace(draft, target)
    except OSError as error:
        raise LabError(f"{path}: cannot be written: {error.strerror or error}") from error


def copy_permissions(model: Path, path: Path) -> None:
    """Give `path` the mode, group and owner of a file, as far as the system lets us."""
    status = model.stat()
    mode = stat.S_IMODE(status.st_mode)
    if path.is_dir():  # whoever may read the file may enter the folder
        mode |= stat.S_IRWXU | (mode & 0o044) >> 2
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, status.st_gid)
            os.chown(path, status.st_uid, -1)
    with suppress(OSError):  # some file systems have no modes
        path.chmod(mode)


def clear_drafts(folder: Path) -> None:
    """Remove the drafts that nobody is writing. A writer holds a lock, which ends when it dies."""
    for draft in folder.glob(f"{_DRAFT}*"):
        with suppress(OSError):
            if sys.platform == "win32":  # which removes no open file
                draft.unlink()
            else:
                with open(draft, "rb") as file:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    draft.unlink()


@contextmanager
def _draft(folder: Path, mode: int) -> Iterator[tuple[Path, BinaryIO]]:
    """A new hidden file, locked while it is open and removed afterwards."""
    while True:
        draft = folder / f"{_DRAFT}{uuid.uuid4().hex}"
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                if sys.platform != "win32":
                    with suppress(OSError):  # where there are no locks, no draft is cleared either
                        fcntl.flock(file, fcntl.LOCK_EX)
                if draft.exists():  # or else it was cleared in the moment before the lock
                    yield draft, file
                    return
        finally:
            draft.unlink(missing_ok=True)
