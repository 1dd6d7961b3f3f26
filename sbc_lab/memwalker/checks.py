"""The checks of a walker's arguments. Each gives the value back, or refuses it with the cause."""

import os
from collections.abc import Iterable, Mapping

import numpy as np

from sbc_lab.common.errors import InputError, brief
from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.walk.result import Walk


def reader(value: object, name: str) -> Reader:
    if not isinstance(value, Reader):
        advice = "; wrap a model as lab.LLMReader(model)" if hasattr(value, "complete") else ""
        raise InputError(
            f"{name} must be a LexicalReader, an ExtractiveReader or an LLMReader, "
            f"not {brief(value)}{advice}"
        )
    return value


def switch(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def tree(value: object, verb: str) -> MemoryTree:
    if not isinstance(value, MemoryTree):
        raise InputError(f"{verb} takes a tree from walker.build(...) first, not {brief(value)}")
    return value


def earlier_walk(value: object, own: MemoryTree) -> Walk:
    """It may be of the same tree saved and opened again."""
    if not isinstance(value, Walk):
        raise InputError(f"after must be the walk that an earlier ask gave, not {brief(value)}")
    if value.tree is not own and value.tree != own:
        raise InputError("after is a walk of another tree: ask its question of this tree first")
    return value


def question(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"the question must be some text, not {brief(value)}")
    return value.strip()


def questions(values: object) -> tuple[str, ...]:
    found = _texts(values, "question")
    if not found:
        raise InputError("the list of questions is empty")
    return tuple(map(str.strip, found))


def options(values: object) -> tuple[str, ...]:
    found = () if values is None else _texts(values, "option")
    if len(found) == 1 or len(found) > 26:
        raise InputError(f"a choice needs from 2 to 26 options, not {len(found)}")
    return found


def _texts(values: object, noun: str) -> tuple[str, ...]:
    is_other = isinstance(values, str | os.PathLike | Mapping | set) or hasattr(values, "columns")
    if is_other or not isinstance(values, Iterable):
        raise InputError(f"{noun}s must be a list of strings, not {brief(values)}")
    found = tuple(values)
    for value in found:
        if not isinstance(value, str) or not value.strip():
            raise InputError(f"each {noun} must be some text, not {brief(value)}")
    return found
