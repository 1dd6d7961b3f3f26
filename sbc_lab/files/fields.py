"""The fields of a record, by name or by a dotted path such as "review.text"."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sbc_lab.common.errors import InputError, brief

Fields = dict[str, Any]


def find_name(wanted: str, names: Sequence[str], owner: object) -> int | None:
    """Where a name is. It may differ in case and outer spaces, if no other is as near."""
    exact = [n for n, name in enumerate(names) if name == wanted]
    near = [n for n, name in enumerate(names) if name.strip().lower() == wanted.strip().lower()]
    if len(exact or near) > 1:
        raise InputError(f"{owner}: has {len(exact or near)} columns named {brief(wanted)}")
    return next(iter(exact or near), None)


def first_step(path: str, names: Sequence[str], owner: object) -> tuple[str, str] | None:
    """The name that a path starts with, and the rest of it. A name may itself hold dots."""
    head = path
    while head:
        if (at := find_name(head, names, owner)) is not None:
            return names[at], path[len(head) + 1 :]
        head = head.rpartition(".")[0]
    return None


def take_field(record: object, path: str, owner: object) -> tuple[Any, Fields] | None:
    """A field's value and a copy of the record without it, or None if there is no such field."""
    if not isinstance(record, Mapping):
        return None
    others = dict(record)
    if path in others:
        return others.pop(path), others
    if not (step := first_step(path, [name for name in others if isinstance(name, str)], owner)):
        return None
    name, rest = step
    if not rest:
        return others.pop(name), others
    if not (inner := take_field(others[name], rest, owner)):
        return None
    value, others[name] = inner
    if not others[name]:
        del others[name]
    return value, others


def flattened(record: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The path and the value of each field that holds no further ones."""
    for name, value in record.items():
        if isinstance(value, Mapping) and value:
            yield from ((f"{name}.{path}", inner) for path, inner in flattened(value))
        else:
            yield str(name), value


def no_such(kind: str, wanted: str, names: Iterable[str], owner: object) -> InputError:
    """A refusal that lists the names, and offers those that are near."""
    names, subject = list(names), owner if isinstance(owner, str) else f"{owner}:"
    return InputError(
        f"{subject} has no {kind} {brief(wanted)}; its {kind}s are {brief(names, 200)}"
        + did_you_mean(wanted, names)
    )


def did_you_mean(wanted: str, names: Sequence[str]) -> str:
    short = {name.lower(): name for name in names[:1000] if len(name) < 200}
    wanted = wanted[:200].lower()
    holding = [name for name in short if wanted in name.replace(".", " ").split()]
    near = (holding or difflib.get_close_matches(wanted, short))[:3]
    return f"; did you mean {' or '.join(brief(short[name]) for name in near)}?" if near else ""
