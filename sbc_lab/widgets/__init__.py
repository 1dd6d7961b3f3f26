"""Live panels for JupyterLab."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, overload

from sbc_lab.common.errors import InputError, brief

if TYPE_CHECKING:
    from sbc_lab.memwalker.tree.memory_tree import MemoryTree
    from sbc_lab.memwalker.walker import MemWalker
    from sbc_lab.sbc.neural.predictor import NeuralPredictor
    from sbc_lab.sbc.predictor import SBC
    from sbc_lab.widgets.sbc.explorer import SBCExplorer
    from sbc_lab.widgets.start.panel import StartPanel
    from sbc_lab.widgets.tree.explorer import TreeExplorer


@overload
def explore() -> StartPanel: ...
@overload
def explore(
    subject: SBC,
    *,
    query: str | Sequence[str] | None = ...,
    examples: Iterable[str] | None = ...,
    neural: NeuralPredictor | None = ...,
) -> SBCExplorer: ...
@overload
def explore(
    subject: MemoryTree, *, walker: MemWalker | None = ..., question: str | None = ...
) -> TreeExplorer: ...
def explore(
    subject: SBC | MemoryTree | None = None,
    *,
    query: str | Sequence[str] | None = None,
    examples: Iterable[str] | None = None,
    walker: MemWalker | None = None,
    question: str | None = None,
    neural: NeuralPredictor | None = None,
) -> SBCExplorer | TreeExplorer | StartPanel:
    """A panel to try an `SBC` or a `MemoryTree` in. Show it as a cell's last line.

    With neither, it takes your own texts and vectors, and opens either explorer on them.

    For an SBC, `query` is the first query, and `examples` replaces the menu of phrases from its
    corpus. The best words of a `neural` predictor are marked in the picture, and listed under All
    rules. For a tree, `walker` defaults to the lexical one, and a `question` is asked at once.
    """
    from sbc_lab.memwalker.tree.memory_tree import MemoryTree
    from sbc_lab.sbc.predictor import SBC

    if subject is None:
        from sbc_lab.widgets.start.panel import StartPanel

        if any(option is not None for option in (query, examples, walker, question, neural)):
            raise InputError("explore takes options only with an SBC or a MemoryTree")
        return StartPanel()
    if isinstance(subject, SBC):
        from sbc_lab.widgets.sbc.explorer import SBCExplorer

        if walker is not None or question is not None:
            raise InputError("walker and question are for a tree; an SBC takes query and examples")
        return SBCExplorer(subject, query, examples, neural)
    if isinstance(subject, MemoryTree):
        from sbc_lab.widgets.tree.explorer import TreeExplorer

        if query is not None or examples is not None or neural is not None:
            raise InputError(
                "query, examples and neural are for an SBC; a tree takes walker and question"
            )
        return TreeExplorer(subject, walker, question)
    raise InputError(
        f"explore takes an SBC or a MemoryTree, not {brief(subject)}; "
        "with no argument it asks for your files"
    )
