"""The wrapping that tells whether a stored file is ours, whole, and of a version that we can read.

JSON files carry a version and a checksum beside their contents. Binary files start with a hash of
the rest. The keys and hashes differ between formats, and cannot change without a new version.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.storage import atomic_write

Record = dict[str, Any]


class DamagedFile(InputError):
    """A stored file is cut short or altered, or is some other kind of file."""


class NewerFile(InputError):
    """A stored file has a format version that this release does not know."""


def digest(value: object) -> str:
    """A name for any JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Envelope:
    """One JSON format. `checksum` is given the record without its checksum, and the file's path."""

    name: str  # what the file holds, for messages
    version: int  # the one that is written; every earlier one is opened too
    checksum: Callable[[Record, Path], str]
    format: str | None = None
    checksum_key: str = "check"
    checksum_last: bool = False

    def seal(self, contents: Record, path: Path) -> Record:
        head = ({"format": self.format} if self.format else {}) | {"version": self.version}
        check = {self.checksum_key: self.checksum(head | contents, path)}
        return head | contents | check if self.checksum_last else head | check | contents

    def open(self, data: bytes, path: Path) -> Record:
        """The checked record, whose "version" tells the caller how to read the rest."""
        foreign = f"not a saved {self.name}"
        try:
            record = json.loads(data)
        except json.JSONDecodeError as error:
            raise DamagedFile(
                f"{path}, line {error.lineno}: {foreign}, or a damaged one, "
                f"cut short or altered: {error.msg}"
            ) from error
        except (ValueError, RecursionError) as error:
            raise DamagedFile(f"{path}: {foreign}, or a damaged one: it is not JSON") from error
        if not isinstance(record, dict) or record.get("format") != self.format:
            raise DamagedFile(f"{path}: {foreign} of sbc-lab")
        version = record.get("version")
        if type(version) is not int or version < 1:
            raise self.damaged(path, f"its version is {brief(version)}")
        if version > self.version:
            raise NewerFile(
                f"{path}: the {self.name} has format version {version}, from a newer sbc-lab; "
                f"this one reads up to version {self.version}, so upgrade sbc-lab"
            )
        try:
            if record.pop(self.checksum_key) != self.checksum(record, path):
                raise self.damaged(path, "it was altered, and its checksum does not match")
        except KeyError as error:
            raise self.damaged(path, f"it lacks {error}") from error
        return record

    def check_replaceable(self, path: Path) -> None:
        """Refuse to save over a file of somebody else's. One of ours may have been cut anywhere."""
        if path.exists():
            with suppress(OSError), open(path, "rb") as file:
                start = file.read(100).decode(errors="replace")
                if f"{self.format}" in start or f'{{\n "format": "{self.format}'.startswith(start):
                    return
            raise InputError(
                f"{path}: is not a saved {self.name}, and saving here would replace it"
            )

    def damaged(self, path: Path, cause: object) -> DamagedFile:
        return DamagedFile(f"{path}: the {self.name} is damaged: {cause}")


def write_hashed(path: Path, data: bytes, header: bytes = b"", **options: Any) -> None:
    """Write the header, a 16-byte hash of the data, then the data, with `atomic_write`."""
    with atomic_write(path, **options) as file:
        file.write(header + xxhash.xxh3_128_digest(data))
        file.write(data)


def read_hashed(path: Path, header: bytes = b"") -> bytes | None:
    """The data that `write_hashed` wrote, or None if the file is absent or damaged."""
    try:
        with open(path, "rb") as file:
            start, data = file.read(len(header) + 16), file.read()
    except OSError:
        return None
    return data if start == header + xxhash.xxh3_128_digest(data) else None
