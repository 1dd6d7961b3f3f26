"""How often phrases occur: one, many at once, or in each group of documents."""

from __future__ import annotations

import numpy as np

from sbc_lab.common.arrays import Ints, expand
from sbc_lab.common.errors import InputError
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.phrases import syntax
from sbc_lab.sbc.corpus.phrases.occurrences import count_phrase, count_phrases
from sbc_lab.sbc.corpus.phrases.patterns import locate_pattern
from sbc_lab.sbc.corpus.phrases.reading import check_marks, refuse_phrases
from sbc_lab.sbc.corpus.search import Queries
from sbc_lab.sbc.corpus.tokenizing import Cutter, Query


def count(knowledge: KnowledgeBase, cutter: Cutter, phrase: Query) -> int:
    if isinstance(phrase, str):
        check_marks(knowledge, cutter, [phrase])
        if syntax.is_pattern(phrase):
            return len(_starts(knowledge, cutter, phrase))
        return count_phrase(knowledge, cutter.cut(phrase))
    if isinstance(phrase, list | tuple) and phrase and isinstance(phrase[0], list | tuple):
        raise InputError("count takes one phrase; for a list of them, use count_many")
    words = cutter.words(phrase)
    if not (found := count_phrase(knowledge, words)):
        refuse_phrases(knowledge, words, "to count each of several phrases, use count_many")
    return found


def count_each(
    knowledge: KnowledgeBase, cutter: Cutter, phrases: list[Query]
) -> tuple[list[str], Ints]:
    """Each phrase as text, and its count."""
    labels, words, starts, stops = cutter.cut_phrases(phrases)
    check_marks(knowledge, cutter, [phrase for phrase in phrases if isinstance(phrase, str)])
    counts = count_phrases(knowledge, Queries(words, knowledge.encode_phrase(words), starts, stops))
    if syntax.is_pattern("".join(labels)):
        for at, phrase in enumerate(phrases):
            if isinstance(phrase, str) and syntax.is_pattern(phrase):
                counts[at] = len(_starts(knowledge, cutter, phrase))
    return labels, counts


def count_in_groups(
    knowledge: KnowledgeBase, cutter: Cutter, phrases: list[Query], members: Ints, groups: Ints
) -> Ints:
    """A row a group and a column a phrase. Each document of `members`, ascending, has its group."""
    first = np.searchsorted(members, np.arange(len(knowledge.documents.words) + 1))
    counts = np.zeros((groups.max() + 1, len(phrases)), dtype=np.int64)
    for at, phrase in enumerate(phrases):
        documents = knowledge.locate(_starts(knowledge, cutter, phrase))[0]
        own = groups[expand(first[documents], first[documents + 1])]
        counts[:, at] = np.bincount(own, minlength=len(counts))
    return counts


def _starts(knowledge: KnowledgeBase, cutter: Cutter, phrase: Query) -> Ints:
    if isinstance(phrase, str) and syntax.is_pattern(phrase):
        return locate_pattern(knowledge, syntax.parse(phrase, cutter.cut)).starts
    words = tuple(cutter.words(phrase))
    return locate_pattern(knowledge, [words]).starts if words else np.zeros(0, dtype=np.int64)
