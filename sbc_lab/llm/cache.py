"""Replies kept on disk, a file each, so that any number of processes can share them.

A reply can quote the user's text, so the folder and its files are for their owner alone.
"""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from sbc_lab.common.envelope import Envelope, digest
from sbc_lab.common.errors import InputError, LabError, warn
from sbc_lab.common.storage import StrPath, as_folder, atomic_write, cache_folder
from sbc_lab.llm.model import Completion

_ENVELOPE = Envelope(
    "reply", 1, lambda record, path: digest([path.stem, record["reply"]]), checksum_last=True
)


class ReplyCache:
    """`where` is True for the user's cache folder, False for no cache, or a folder."""

    def __init__(self, where: bool | StrPath) -> None:
        self.folder: Path | None = None
        self._writable = True
        if where is not False:
            self.folder = as_folder(cache_folder() if where is True else where) / "replies"

    def get(self, request: object) -> Completion | None:
        return None if self.folder is None else _read(_path(self.folder, request))

    def put(self, request: object, reply: Completion) -> None:
        if self.folder is not None and self._writable:
            with suppress(OSError):  # if there can be no folder, the write says so
                self.folder.mkdir(parents=True, exist_ok=True)
                self.folder.chmod(0o700)
            self._write(_path(self.folder, request), reply)

    def _write(self, path: Path, reply: Completion) -> None:
        record = _ENVELOPE.seal({"reply": asdict(reply)}, path)
        try:
            with atomic_write(path, private=True) as file:
                file.write(json.dumps(record).encode())
        except LabError as error:
            self._writable = False
            warn(f"replies are not being cached: {error}")


def _path(folder: Path, request: object) -> Path:
    key = digest(request)
    return folder / key[:2] / f"{key}.json"


def _read(path: Path) -> Completion | None:
    """An entry that is absent, damaged or of another version is only a miss."""
    try:
        return Completion(**_ENVELOPE.open(path.read_bytes(), path)["reply"])
    except (OSError, InputError, TypeError):
        return None
