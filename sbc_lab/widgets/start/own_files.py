"""A person's files for the start panel: where uploads are kept, which are in use, and reading."""

import json
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sbc_lab.common.errors import InputError, warn
from sbc_lab.common.storage import atomic_write
from sbc_lab.files.paths import expand, suffix
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.text.document import Document
from sbc_lab.text.read import read_documents, stream_text
from sbc_lab.vectors.read import read_vectors

_RECORD = "in-use.json"
_VERSION = 1


class Choice(NamedTuple):
    """What the controls of one place hold. `option` is a table's column, or a number of words."""

    names: str = ""
    encoding: str = ""
    option: str = ""

    @property
    def paths(self) -> list[str]:
        """Several names have `|` between them. A copied path may come in quotes."""
        parts = [self.names] if os.path.exists(self.names) else self.names.split("|")
        return [path for part in parts if (path := part.strip().strip('"'))]


def keep_upload(folder: Path, name: str, content: bytes | bytearray) -> Path:
    """Write an upload into `folder`. It gets a number rather than replace a different file."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(". ") or "upload"
    stem, dot, ending = name.partition(".")
    for number in count(1):
        path = folder / (name if number == 1 else f"{stem} ({number}){dot}{ending}")
        if not os.path.lexists(path):
            with atomic_write(path) as file:
                file.write(content)
            break
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            break
    return path


def remember(folder: Path, choices: Mapping[str, Choice]) -> None:
    record = {"version": _VERSION} | {place: choice._asdict() for place, choice in choices.items()}
    with atomic_write(folder / _RECORD) as file:
        file.write(json.dumps(record, indent=1).encode())


def remembered(folder: Path, places: Sequence[str]) -> dict[str, Choice]:
    """The choices that were last in use, if any were."""
    path = folder / _RECORD
    if not os.path.exists(path):
        return {}
    try:
        record = json.loads(path.read_bytes())
        choices = {place: Choice(**record[place]) for place in places}
        texts = all(isinstance(part, str) for choice in choices.values() for part in choice)
        if record["version"] == _VERSION and texts:
            return choices
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        pass
    raise InputError(f"{path} is damaged or from a later release, so choose your files again.")


def read_texts(choice: Choice) -> list[Document]:
    """Of several names, those that are refused are left out with a warning."""
    documents, refusals = [], []
    for path in choice.paths:
        try:
            if not choice.option:
                _refuse_vectors(path)
            column, encoding = choice.option or None, choice.encoding or None
            documents += read_documents(path, column=column, encoding=encoding)
        except InputError as error:
            refusals.append(str(error))
    if refusals and not documents:
        raise InputError("\n".join(refusals))
    for refusal in refusals:
        warn(f"Left out {refusal}")
    return documents


def read_dictionary(choice: Choice) -> Dictionary | None:
    if len(choice.paths) > 1:
        raise InputError("Vectors come from one file, and several are named.")
    if not choice.paths:
        return None
    limit = int(choice.option) if choice.option else None
    path, encoding = choice.paths[0], choice.encoding or None
    try:
        return Dictionary.from_file(path, limit=limit, encoding=encoding)
    except InputError as error:
        if _reads_as_prose(path, encoding):
            raise InputError(f"{path}: is text, not word vectors. Give it under Texts.") from error
        raise


def _reads_as_prose(path: str, encoding: str | None) -> bool:
    """Whether a file starts with more words than numbers, as no file of vectors does."""
    try:
        with warnings.catch_warnings(action="ignore"):
            start = next(stream_text(path, encoding=encoding))[:20_000]
    except InputError:
        return False
    return len(re.findall(r"[^\W\d]+", start)) > 2 * len(re.findall(r"\d+", start))


def _refuse_vectors(path: str) -> None:
    """A file of vectors can be read as text too, and would then predict numbers."""
    for file in next(expand(path)).files:
        if suffix(file) == ".vec" or _reads_as_vectors(file):
            raise InputError(f"{file}: holds word vectors, not text. Give it under Vectors.")


def _reads_as_vectors(file: Path) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            words, vectors = read_vectors(file, limit=50)
    except InputError:
        return False
    return vectors.shape[1] > 1 and sum(" " in word for word in words) < len(words) / 2
