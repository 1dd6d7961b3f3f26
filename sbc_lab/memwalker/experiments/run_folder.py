"""A comparison's finished work, kept in a folder so that a stopped run resumes.

Version 2 adds sections to the trees, and leads and confidence to the walks. Version 3 adds marks
to their passages. A folder may hold files of several versions; `keys.py` has their names.
"""

import json
from typing import Any

from sbc_lab.common.envelope import DamagedFile, Envelope, digest
from sbc_lab.common.errors import warn
from sbc_lab.common.storage import StrPath, as_folder, atomic_write

_ENVELOPE = Envelope("run", 3, lambda whole, path: digest([path.stem, whole["record"]]))


class RunFolder:
    """Each record is a file, named by a digest of all that it depends on. None keeps nothing."""

    def __init__(self, folder: StrPath | None) -> None:
        self._folder = None if folder is None else as_folder(folder)

    def __contains__(self, key: str) -> bool:
        return self._folder is not None and (self._folder / f"{key}.json").exists()

    def get(self, key: str) -> dict[str, Any] | None:
        if self._folder is None or not (path := self._folder / f"{key}.json").exists():
            return None
        try:
            return dict(_ENVELOPE.open(path.read_bytes(), path)["record"])
        except (OSError, DamagedFile):
            warn(f"{path} is damaged, so its work is done again")
            return None

    def put(self, key: str, record: dict[str, Any]) -> None:
        if self._folder is not None:
            path = self._folder / f"{key}.json"
            with atomic_write(path) as file:
                file.write(json.dumps(_ENVELOPE.seal({"record": record}, path)).encode())
