"""A predictor on disk: its corpus, its dictionary and what its rules have worked out.

A save writes a new subfolder and replaces the manifest last, so the folder holds one whole
predictor at every moment. docs/reference/predictors.md has the format.
"""

import hashlib
import json
import os
import re
import shutil
import uuid
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from sbc_lab.common.envelope import Envelope, Record, digest
from sbc_lab.common.errors import InputError, LabError
from sbc_lab.common.storage import atomic_write, copy_permissions
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.corpus.disk.folder import MANIFEST as CORPUS_MANIFEST
from sbc_lab.sbc.corpus.disk.folder import writing
from sbc_lab.sbc.corpus.disk.replacing import check_nothing_lost
from sbc_lab.sbc.corpus.disk.store import saved_in
from sbc_lab.sbc.corpus.tokenizing import Tokenize
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.rules import RuleChoice
from sbc_lab.sbc.rules.base import State, Window

FORMAT = "sbc-lab predictor"
MANIFEST = "predictor.json"
_ENVELOPE = Envelope("predictor", 1, lambda record, _: digest(record), FORMAT)
_SUBFOLDER = re.compile(r"saved-[0-9a-f]{12}")
# The corpus's manifest stands for its other files, which it checks itself.
_FILES = (f"corpus/{CORPUS_MANIFEST}", "words.json", "arrays.npz")


class Saved(NamedTuple):
    """All that is kept of an `SBC`. `states` has what each named rule has worked out."""

    dictionary: Dictionary
    corpus: Corpus
    k: Window
    rule: RuleChoice
    states: dict[str, State]


def save(folder: Path, predictor: Saved, overwrite: bool) -> None:
    manifest, knowledge = folder / MANIFEST, predictor.corpus.knowledge
    with writing(folder):
        _ENVELOPE.check_replaceable(manifest)
        for subfolder in () if overwrite else _in_use(manifest):
            index = folder / subfolder / "corpus"
            check_nothing_lost(folder, saved_in(index), knowledge.contents, knowledge.stream)
        new = folder / f"saved-{uuid.uuid4().hex[:12]}"
        try:
            new.mkdir()
            if manifest.exists():
                copy_permissions(manifest, new)
            record = _ENVELOPE.seal(_write(new, predictor), manifest)
            with atomic_write(manifest) as file:
                file.write(json.dumps(record, indent=1).encode())
        except OSError as error:
            raise LabError(f"{folder}: cannot be written: {error.strerror or error}") from error
        finally:  # wherever the save stopped, only the manifest on disk tells what is in use
            ours = set(filter(_SUBFOLDER.fullmatch, os.listdir(folder)))
            for subfolder in ours - _in_use(manifest):
                shutil.rmtree(folder / subfolder, ignore_errors=True)  # Windows keeps mapped files


def _in_use(manifest: Path) -> set[str]:
    """The subfolder that the manifest names, if there is one."""
    text = manifest.read_text(errors="replace") if manifest.exists() else ""
    return set(_SUBFOLDER.findall(text))


def _write(folder: Path, predictor: Saved) -> Record:
    dictionary, corpus, k, rule, states = predictor
    corpus.save(folder / "corpus")
    # Rules that share a table give it the same name, and it is kept once.
    arrays = {name: array for state in states.values() for name, array in state.items()}
    words: Record = {"words": dictionary.words}
    if dictionary.has_vectors and dictionary.vectors.dtype == object:
        words["vectors"] = dictionary.vectors.tolist()  # integers beyond 64 bits
    elif dictionary.has_vectors:
        arrays["dictionary"] = dictionary.vectors
    with atomic_write(folder / "words.json") as file:
        file.write(json.dumps(words).encode())
    with atomic_write(folder / "arrays.npz") as file:
        np.savez(file, allow_pickle=False, **arrays)
    return {
        "folder": folder.name,
        "k": k if isinstance(k, str) else int(k),
        "rule": rule if isinstance(rule, str) else None,
        "states": {name: list(state) for name, state in states.items()},
        "hashes": {name: _hash(folder / name) for name in _FILES},
    }


def load(folder: Path, rule: RuleChoice | None, tokenizer: Tokenize | None) -> Saved:
    manifest = folder / MANIFEST
    if not manifest.is_file():
        cause = f"there is no {MANIFEST}" if folder.exists() else "no such folder"
        if (folder / CORPUS_MANIFEST).exists():
            cause = "it holds a corpus, which Corpus.load opens"
        raise InputError(f"{folder}: holds no saved predictor ({cause})")
    data = manifest.read_bytes()
    while True:  # no lock, so that the folder may be read-only
        try:
            return _read(manifest, data, rule, tokenizer)
        except (InputError, OSError):
            if data == (data := manifest.read_bytes()):  # or else a save has overtaken us
                raise


def _read(
    manifest: Path, data: bytes, rule: RuleChoice | None, tokenizer: Tokenize | None
) -> Saved:
    folder = manifest.parent
    record = _ENVELOPE.open(data, manifest)
    if (rule := rule or record["rule"]) is None:
        raise InputError(
            f"{folder}: its rule is a function, which is not stored: "
            "pass it again, as SBC.load(folder, rule=...)"
        )
    if not _SUBFOLDER.fullmatch(record["folder"]):
        raise _ENVELOPE.damaged(manifest, "it names another folder")
    saved = folder / record["folder"]
    for name in _FILES:
        if not (saved / name).is_file() or _hash(saved / name) != record["hashes"][name]:
            raise _ENVELOPE.damaged(saved / name, "this file is missing, cut short or altered")
    try:
        corpus = Corpus.load(saved / "corpus", tokenizer=tokenizer)
    except InputError as error:  # its advice on the tokenizer must name the call that was made
        raise type(error)(str(error).replace("Corpus.load(", "SBC.load(")) from None
    words = json.loads((saved / "words.json").read_bytes())
    with np.load(saved / "arrays.npz", allow_pickle=False) as file:
        arrays = dict(file)
    if (vectors := arrays.get("dictionary", words.get("vectors"))) is None:
        dictionary = Dictionary.without_vectors(words["words"])
    else:
        dictionary = Dictionary(words["words"], vectors)
    states = {name: {key: arrays[key] for key in keys} for name, keys in record["states"].items()}
    return Saved(dictionary, corpus, record["k"], rule, states)


def _hash(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
