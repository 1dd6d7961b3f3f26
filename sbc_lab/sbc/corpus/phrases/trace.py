"""`Trace`: the stretches of a text that stand word for word in a corpus."""

from __future__ import annotations

import html
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from sbc_lab.common.arrays import Ints, run_starts
from sbc_lab.common.display import block, counted, escape, table
from sbc_lab.common.frames import as_text
from sbc_lab.sbc.corpus.cut_text import CutText
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.runs import longest_runs

WHOLE = 600  # a text of up to this many words is shown whole, and a longer one by its longest spans
EXCERPTS = 8
AROUND = 12  # words shown on each side of such a span
LONGEST_SHOWN = 150
SOURCES_SHOWN = 20
NOT_COPIED, UNLISTED = -1, -2


class Trace:
    """Every span of `min_words` or more that the corpus holds, and that can't be made longer.

    `copied` is the share of the text's words that lie in some span. Spans can overlap. If the
    corpus is cut into sentences, no span crosses a sentence's end, there or in the text.
    """

    def __init__(self, knowledge: KnowledgeBase, text: CutText, min_words: int) -> None:
        self._knowledge, self._text, self._min_words = knowledge, text.without_markers(), min_words
        self._runs = longest_runs(knowledge, self._text.words, text.documents.segment_words)
        length = self._runs.length
        goes_on = np.append(length[1:], 0) > length
        self._ends: Ints = np.flatnonzero((length >= min_words) & ~goes_on) + 1
        self._starts: Ints = self._ends - length[self._ends - 1]
        edges = np.zeros(len(length) + 1, dtype=np.int64)
        edges[self._starts] += 1
        edges[self._ends] -= 1
        self._shaded = np.cumsum(edges[:-1]) > 0
        self.copied = float(self._shaded.mean())

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row a span, in reading order.

        `query_document`, `start` and `end` place its `text`, in words from 0. `count` is how often
        the corpus holds it, and `document` and `position` say where it first starts there.
        """
        return self._rows(np.arange(len(self._ends)))

    @cached_property
    def by_document(self) -> pd.Series[float]:
        """`copied` for each document of the text, by its name."""
        text = self._text
        before = np.append(0, np.cumsum(self._shaded))
        shares = np.diff(before[text.documents.bounds]) / np.maximum(text.lengths, 1)
        return pd.Series(
            shares, pd.Index(text.names, dtype=object, name="query_document"), name="copied"
        )

    def _rows(self, spans: Ints) -> pd.DataFrame:
        knowledge, text = self._knowledge, self._text
        starts, ends = self._starts[spans], self._ends[spans]
        counts, last = self._runs.occurrences(ends - 1)
        first = last - (ends - starts) + 1
        own, start = text.locate(starts)
        source, position = knowledge.locate(first)
        # Spans with one source and length share their string, as repeated text has very many.
        keys = list(zip(first.tolist(), last.tolist(), strict=True))
        places = dict(zip(keys, map(slice, starts.tolist(), ends.tolist()), strict=True))
        texts = {key: knowledge.join(text.words[place]) for key, place in places.items()}
        columns: dict[str, Any] = {
            "query_document": pd.Series(text.documents.named(own), dtype=object),
            "start": start,
            "end": start + ends - starts,
            "text": pd.Series([texts[key] for key in keys], dtype=object),
            "count": counts,
            "document": pd.Series(knowledge.documents.named(source), dtype=object),
            "position": position,
        }
        strings = {*texts.values(), *columns["query_document"], *columns["document"]}
        frame_class = type(as_text(pd.DataFrame({"text": pd.Series(list(strings), dtype=object)})))
        return frame_class(columns)

    def __str__(self) -> str:
        words = counted(len(self._shaded), "word")
        spans = f"{counted(self._min_words, 'word')} or more"
        if not len(self._ends):
            return f"Of {words}, no run of {spans} stands in the corpus"
        return (
            f"{self._shaded.sum():,} of {words} ({self.copied:.1%}) stand in the corpus, "
            f"in {counted(len(self._ends), 'span')} of {spans}; "
            f"the longest has {(self._ends - self._starts).max():,}"
        )

    def __repr__(self) -> str:
        return f"Trace({self})"

    def _repr_html_(self) -> str:
        text, longest = self._text, np.argsort(self._starts - self._ends, kind="stable")
        whole = len(text.words) <= WHOLE and len(text.lengths) <= SOURCES_SHOWN
        spans = np.sort(longest[: WHOLE if whole else EXCERPTS])
        rows = self._rows(spans)
        notes = [
            f"{document}, word {position:,}" + f", and {count - 1:,} more" * (count > 1)
            for count, document, position in rows[["count", "document", "position"]].to_numpy()
        ]
        if whole:
            bounds = text.documents.bounds.tolist()
            stretches = list(zip(range(len(text.lengths)), bounds, bounds[1:], strict=False))
        else:
            stretches = self._excerpts(spans)
        parts = [f"<p>{escape(self)}.{' The longest:' * bool(not whole and len(spans))}</p>"]
        for document, start, stop in stretches:
            first, last = text.documents.bounds[document : document + 2]
            title = f"<b>{escape(text.names[document])}</b> " * (len(text.lengths) > 1)
            words = self._marked(start, stop, spans, notes)
            parts.append(
                f'<p style="line-height:1.7">{title}'
                f"{'… ' * bool(start > first)}{words}{' …' * bool(stop < last)}</p>"
            )
        if len(spans):
            sources = rows[["document", "position", "count"]].copy()
            sources.insert(0, "words", rows["end"] - rows["start"])
            sources.insert(0, "span", range(1, len(rows) + 1))
            parts.append(table(sources, rows=SOURCES_SHOWN))
        return block("".join(parts))

    def _excerpts(self, spans: Ints) -> list[tuple[int, int, int]]:
        """(document, start, stop) around these spans, joined where they touch."""
        bounds, found = self._text.documents.bounds, list[tuple[int, int, int]]()
        starts, ends = self._starts[spans], self._ends[spans]
        for document, start, end in zip(self._text.locate(starts)[0], starts, ends, strict=True):
            stop = min(end + AROUND, start + LONGEST_SHOWN, bounds[document + 1])
            start = max(start - AROUND, bounds[document])
            if found and found[-1][0] == document and start <= found[-1][2]:
                start = found.pop()[1]
            found.append((document, start, stop))
        return found

    def _marked(self, start: int, stop: int, spans: Ints, notes: list[str]) -> str:
        """Words as HTML. These spans are shaded and numbered, and any others shaded lightly."""
        owner = np.where(self._shaded[start:stop], UNLISTED, NOT_COPIED)
        for number, span in enumerate(spans.tolist()):
            owner[max(self._starts[span] - start, 0) : max(self._ends[span] - start, 0)] = number
        cuts = [*np.flatnonzero(run_starts(owner)).tolist(), stop - start]
        words, parts, done = self._text.words[start:stop], [], 0
        joined = self._knowledge.join(words)
        for first, last in pairwise(cuts):
            end = len(self._knowledge.join(words[:last]))  # pieces joined apart would lose spaces
            piece, done = joined[done : end if last < len(words) else None], end
            space, shown = " " * piece.startswith(" "), escape(piece.removeprefix(" "))
            if (number := owner[first]) == UNLISTED:
                shown = f'<span style="background:rgba(230,159,0,.15)">{shown}</span>'
            elif number != NOT_COPIED:
                shown = (
                    f'<span title="{html.escape(notes[number])}" '
                    'style="background:rgba(230,159,0,.35)">'
                    f'<sup style="opacity:.7">{number + 1}</sup>{shown}</span>'
                )
            parts.append(space + shown)
        return "".join(parts)
