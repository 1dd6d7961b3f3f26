"""Keeping the package's own names out of Jupyter's tab completion."""

from collections.abc import Callable
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)


def internal(*names: str) -> Callable[[Class], Class]:
    """A class decorator for attributes that other modules use and users need not see.

    They work as before, but `dir` of an instance, which completion reads, leaves them out.
    """

    def decorate(cls: Any) -> Any:
        everything = cls.__dir__
        cls.__dir__ = lambda self: [name for name in everything(self) if name not in names]
        return cls

    return decorate
