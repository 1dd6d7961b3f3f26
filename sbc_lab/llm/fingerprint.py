"""A hash of a user's own model, which changes when they edit its code or its settings.

It covers the model's attributes and classes, and the functions, classes and constants that their
code names, as far as these are the user's and not an installed library's. It goes by bytecode,
which a class from a notebook's cell has too, and which comments do not change.

What changes as the model runs is left out, or no reply would ever be found again: lists, dicts,
and any name that is assigned outside `__init__`, such as a count of calls.
"""

import dis
import sys
import sysconfig
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType

from sbc_lab.common.envelope import digest
from sbc_lab.llm.model import BuiltInModel

_PLAIN = (str, bytes, int, float, PurePath, type(None))
_SETTING_UP = ("__init__", "__post_init__")
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def fingerprint(model: object) -> str:
    functions: list[FunctionType] = []
    _describe(model, set(), functions)
    methods = (function.__code__ for function in functions if function.__name__ not in _SETTING_UP)
    changing = {name for code in methods for name in _read(code)[2]}
    return digest(_describe(model, changing, []))


def _describe(model: object, left_out: set[str], functions: list[FunctionType]) -> object:
    """The model as JSON, without the names `left_out`. Adds the functions met to `functions`."""
    seen: dict[int, object] = {}
    home = type(model).__module__.partition(".")[0]

    def named(values: dict[str, object]) -> object:
        names = sorted(name for name in values.keys() - left_out if not _is_internal(name))
        return {name: described for name in names if (described := visit(values[name]))}

    def visit(value: object) -> object:
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, tuple):
            return list(map(visit, value))
        if isinstance(value, BuiltInModel):
            return value.settings()
        if isinstance(value, MethodType):
            return visit((value.__func__, value.__self__))
        if isinstance(value, staticmethod | classmethod | property):
            return visit(value.fget if isinstance(value, property) else value.__func__)
        if isinstance(value, partial):
            return [visit((value.func, value.args)), named(value.keywords)]
        owner = value if isinstance(value, type | FunctionType) else type(value)
        if id(value) in seen:
            return None
        seen[id(value)] = value
        if str(owner.__module__).partition(".")[0] != home and _is_library(owner.__module__):
            return visit(wrapped) if (wrapped := _attributes(value).get("__wrapped__")) else None
        if isinstance(value, FunctionType):
            functions.append(value)
            return [_read(value.__code__)[0], visit(value.__defaults__), named(_names_in(value))]
        kinds = value.__bases__ if isinstance(value, type) else (owner,)
        return [owner.__qualname__, visit(kinds), named(_attributes(value))]

    return visit(model)


def _is_internal(name: str) -> bool:
    return name.startswith("__") and name not in (*_SETTING_UP, "__call__")


def _is_library(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module != "__main__" and (
        module in sys.builtin_module_names or file.startswith(_LIBRARIES)
    )


def _attributes(value: object) -> dict[str, object]:
    slots = {name: getattr(value, name, None) for name in getattr(type(value), "__slots__", ())}
    return slots | dict(getattr(value, "__dict__", {}))


def _names_in(function: FunctionType) -> dict[str, object]:
    """The values that a function takes from outside itself."""
    code, outside = function.__code__, function.__globals__
    values = {name: outside[name] for name in _read(code)[1] if name in outside}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            values[name] = cell.cell_contents
    return values | (function.__kwdefaults__ or {})


@lru_cache(maxsize=1024)
def _read(code: CodeType) -> tuple[str, set[str], set[str]]:
    """A hash of some code, the globals that it reads, and the outside names that it assigns."""
    steps, reads, assigns = [], set[str](), set[str]()
    for step in dis.get_instructions(code):
        value = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        if isinstance(value, CodeType):
            value, inner_reads, inner_assigns = _read(value)
            reads, assigns = reads | inner_reads, assigns | inner_assigns
        elif isinstance(value, frozenset):  # whose order differs between processes
            value = sorted(map(repr, value))
        elif step.opname == "LOAD_GLOBAL":
            reads.add(value)
        elif step.opname in ("STORE_ATTR", "STORE_GLOBAL") or (
            step.opname == "STORE_DEREF" and value in code.co_freevars
        ):
            assigns.add(value)
        steps.append([step.opname, repr(value)])
    return digest(steps), reads, assigns
