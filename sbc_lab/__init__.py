"""Answer from a text through a small window, with every step visible.

`SBC` predicts the next word and `MemWalker` answers questions. The names in `__all__` are the
public ones; each loads on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sbc_lab import datasets, plot
    from sbc_lab.common.errors import InputError, LabError, LabWarning
    from sbc_lab.llm.local import LocalModel
    from sbc_lab.llm.model import LanguageModel
    from sbc_lab.llm.server import ServerModel
    from sbc_lab.memwalker.experiments.comparison import compare_reading
    from sbc_lab.memwalker.questions.read import read_questions
    from sbc_lab.memwalker.questions.who import write_who_questions
    from sbc_lab.memwalker.readers.extractive import ExtractiveReader
    from sbc_lab.memwalker.readers.lexical import LexicalReader
    from sbc_lab.memwalker.readers.llm import LLMReader
    from sbc_lab.memwalker.tree.memory_tree import MemoryTree
    from sbc_lab.memwalker.walker import MemWalker
    from sbc_lab.sbc.contest import read_problem, write_problem
    from sbc_lab.sbc.corpus.corpus import Corpus
    from sbc_lab.sbc.dictionary.dictionary import Dictionary
    from sbc_lab.sbc.evaluation.comparison import compare_predictors
    from sbc_lab.sbc.neural.mix import mix
    from sbc_lab.sbc.neural.predictor import NeuralPredictor
    from sbc_lab.sbc.predictor import SBC
    from sbc_lab.sbc.rules.match import Match
    from sbc_lab.text.document import Document
    from sbc_lab.text.read import read_documents
    from sbc_lab.text.tokenizer import Tokenizer
    from sbc_lab.widgets import explore

__version__ = "0.3.0"

__all__ = [
    "SBC",
    "Corpus",
    "Dictionary",
    "Document",
    "ExtractiveReader",
    "InputError",
    "LLMReader",
    "LabError",
    "LabWarning",
    "LanguageModel",
    "LexicalReader",
    "LocalModel",
    "Match",
    "MemWalker",
    "MemoryTree",
    "NeuralPredictor",
    "ServerModel",
    "Tokenizer",
    "compare_predictors",
    "compare_reading",
    "datasets",
    "explore",
    "mix",
    "plot",
    "read_documents",
    "read_problem",
    "read_questions",
    "write_problem",
    "write_who_questions",
]

_HOMES = {
    "InputError": "common.errors",
    "LabError": "common.errors",
    "LabWarning": "common.errors",
    "LocalModel": "llm.local",
    "LanguageModel": "llm.model",
    "ServerModel": "llm.server",
    "compare_reading": "memwalker.experiments.comparison",
    "ExtractiveReader": "memwalker.readers.extractive",
    "LexicalReader": "memwalker.readers.lexical",
    "LLMReader": "memwalker.readers.llm",
    "read_questions": "memwalker.questions.read",
    "MemoryTree": "memwalker.tree.memory_tree",
    "MemWalker": "memwalker.walker",
    "write_who_questions": "memwalker.questions.who",
    "compare_predictors": "sbc.evaluation.comparison",
    "read_problem": "sbc.contest",
    "write_problem": "sbc.contest",
    "Corpus": "sbc.corpus.corpus",
    "Dictionary": "sbc.dictionary.dictionary",
    "Match": "sbc.rules.match",
    "mix": "sbc.neural.mix",
    "NeuralPredictor": "sbc.neural.predictor",
    "SBC": "sbc.predictor",
    "Document": "text.document",
    "read_documents": "text.read",
    "Tokenizer": "text.tokenizer",
    "explore": "widgets",
}

if not TYPE_CHECKING:  # a module's __getattr__ would hide misspelt names from type checkers

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            value = getattr(import_module(f"sbc_lab.{_HOMES[name]}"), name)
        elif name in __all__:
            value = import_module(f"sbc_lab.{name}")
        else:
            raise AttributeError(f"module 'sbc_lab' has no attribute {name!r}")
        globals()[name] = value
        return value


def __dir__() -> list[str]:
    return list(__all__)
