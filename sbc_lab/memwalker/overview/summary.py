"""The summary of a tree, a document or a section, with the passages that it rests on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from sbc_lab.common import display
from sbc_lab.common.progress import progress
from sbc_lab.memwalker.overview.chosen import chosen_sentences
from sbc_lab.memwalker.overview.written import written_sentences
from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.memwalker.search.meaning import TextEncoder
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.tree.within import Named, by_documents, leaves_in

WORDS = 150  # in a summary, unless another length is asked for
_LEAST_SHARE = 20  # words; with fewer for each of several documents, they are taken as one text

Cited = tuple[str, Passage]  # a sentence, and the passage that it is or that supports it


@dataclass(frozen=True, repr=False)
class Summary:
    """`text` reads in the document's order, and `passages` are those that it cites.

    The default reader's sentences are the document's own. A language model's are its own words,
    and each cites the passage nearest to it in meaning, which need not say the same.
    """

    paragraphs: tuple[tuple[str, tuple[Cited, ...]], ...]  # each with its document's name, if any
    reader: str

    @property
    def text(self) -> str:
        return self._joined(numbered=False)

    @property
    def passages(self) -> tuple[Passage, ...]:
        cited = (passage for _, own in self.paragraphs for _, passage in own)
        return tuple(dict.fromkeys(cited))

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        sources = (f"  [{n}] {p.citation()}" for n, p in enumerate(self.passages, 1))
        return "\n".join([self._joined(numbered=True), *sources, f"  summary by {self.reader}"])

    def _repr_html_(self) -> str:
        paragraphs = map(display.escape, self._joined(numbered=True).split("\n\n"))
        sources = "".join(f"<li>{passage._repr_html_()}</li>" for passage in self.passages)
        cites = f"{display.counted(len(self.passages), 'passage')}; summary by {self.reader}"
        return display.block(
            "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
            + f"<details><summary>{display.escape(cites)}</summary><ol>{sources}</ol></details>"
        )

    def _joined(self, *, numbered: bool) -> str:
        numbers = {p: f" [{n}]" for n, p in enumerate(self.passages, 1) if numbered}
        return "\n\n".join(
            f"{name}: " * bool(name)
            + " ".join(text + numbers.get(passage, "") for text, passage in own)
            for name, own in self.paragraphs
        )


def summarize(
    tree: MemoryTree,
    named: Sequence[Named],
    words: int,
    reader: Reader,
    encoder: TextEncoder | None,
) -> Summary:
    """Several documents get a paragraph each, and an equal share if there are words enough."""
    by_document = by_documents(tree, named)
    shares = list(by_document.values()) if words >= _LEAST_SHARE * len(by_document) else [named]
    sentences: list[Cited] = []
    for parts in progress(shares, "Summarising", unit="document"):
        leaves, share = leaves_in(tree, parts), words // len(shares)
        if reader.extractive:
            sentences += chosen_sentences(tree.index, leaves, share, encoder)
        else:
            sentences += written_sentences(tree, leaves, share, reader, encoder)
    runs = groupby(sentences, lambda cited: cited[1].document.name * (len(by_document) > 1))
    paragraphs = [(name, tuple(own)) for name, own in runs]
    return Summary(tuple(paragraphs), reader.name)
