"""A summary that a language model writes from the tree's own summaries.

A model writes only so much in one reply, so the text is cut into as many runs as the length needs.
For each run it is shown the finest nodes whose summaries fit its window, or the leaves' own text.

A model may make things up. So a sentence with a name or a number that the run lacks gives way to
the text's own sentence that is nearest to it. A small model's does so for any word that is not in
that sentence's passage.
"""

from itertools import accumulate

import numpy as np

from sbc_lab.common.jobs import in_order, run_jobs, threads
from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.memwalker.search.meaning import TextEncoder
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.ranking import Ranking
from sbc_lab.memwalker.search.terms import held_keywords, keywords, typed_as_name
from sbc_lab.memwalker.search.words import Ints, Mask
from sbc_lab.memwalker.tree.memory_tree import MemoryTree, Node
from sbc_lab.text.segments import clip, count_words
from sbc_lab.text.sentences import sentences

_TOKENS_A_WORD = 5 / 3  # as the prompt for a summary assumes


def written_sentences(
    tree: MemoryTree, leaves: Mask, words: int, reader: Reader, encoder: TextEncoder | None
) -> list[tuple[str, Passage]]:
    """At most `words` on some leaves. Each sentence has the passage that a search for it finds."""
    own = np.flatnonzero(leaves & ~tree.index.layout.only_heading)
    if not len(own):
        return []
    tokens = round(words * _TOKENS_A_WORD)
    runs = _even_runs(tree, own, -(-tokens // reader.sizes().summary))

    def write(run: Ints) -> list[tuple[str, Passage]]:
        inside = np.isin(np.arange(len(leaves)), run)
        shown = "\n\n".join(_finest_texts(tree, inside, reader))
        text, _ = reader.summarize(shown, tokens // len(runs), reader.count_tokens)
        held = held_keywords(" ".join(map(tree.leaf_text, run.tolist())))
        found = []
        for sentence in _whole_sentences(text, words // len(runs)):
            if source := _source(tree, inside, sentence, encoder):
                if _is_supported(sentence, source, held, reader):
                    found.append((sentence, source))
                elif not source.marked.startswith("|"):  # a table's row is no sentence
                    found.append((" ".join(source.marked.split()), source))
        return found

    with threads(reader.parallel, "summary") as pool:
        done = run_jobs(write, [(run,) for run in runs], pool, "Writing", len(runs))
        written = dict(pair for pairs in in_order(done) for pair in pairs)
    sizes = accumulate(map(count_words, written))
    fitting = [pair for pair, size in zip(written.items(), sizes, strict=True) if size <= words]
    return fitting or [(clip(text, words, count_words), own) for text, own in written.items()][:1]


def _is_supported(sentence: str, source: Passage, held: set[str], reader: Reader) -> bool:
    said = keywords(sentence)
    if not reader.paraphrases:
        return said.keys() <= held_keywords("\n".join([*source.titles, source.text]))
    return all(stem in held for stem, word in said.items() if typed_as_name(word, sentence))


def _even_runs(tree: MemoryTree, leaves: Ints, count: int) -> list[Ints]:
    sizes = np.array([tree.leaves[leaf].tokens for leaf in leaves])
    run_of = (np.cumsum(sizes) - sizes // 2) * count // (sizes.sum() + 1)
    return np.split(leaves, np.flatnonzero(np.diff(run_of)) + 1)


def _finest_texts(tree: MemoryTree, inside: Mask, reader: Reader) -> list[str]:
    """Go down a level at a time from the nodes that cover some leaves, while the texts fit."""

    def covering(node: Node) -> list[Node]:
        below = inside[node.leaves.start : node.leaves.stop]
        if below.all() or not below.any():
            return [node] * bool(below.all())
        return [found for child in node.children for found in covering(tree.nodes[child])]

    nodes = covering(tree.root)
    texts = [node.titled_summary for node in nodes]
    while nodes:
        finer = [tree.nodes[child] for node in nodes for child in node.children or [node.id]]
        is_last = finer == nodes
        wider = [tree.leaf_text(n.id) if is_last else n.titled_summary for n in finer]
        if reader.count_tokens("\n\n".join(wider)) > reader.sizes().longest_segment:
            break
        texts, nodes = wider, [] if is_last else finer
    return texts


def _whole_sentences(text: str, words: int) -> list[str]:
    """Those that fit. A last one that was cut short is dropped, unless it is the only one."""
    found = [" ".join(text[start:end].split()) for start, end in sentences(text)]
    found = list(filter(None, found))
    while len(found) > 1 and (count_words(" ".join(found)) > words or found[-1][-1].isalnum()):
        found.pop()
    return found


def _source(
    tree: MemoryTree, leaves: Mask, sentence: str, encoder: TextEncoder | None
) -> Passage | None:
    ranking = Ranking(tree.index, tree.index.query(sentence), encoder=encoder, leaves=leaves)
    return next((lead for lead, _ in ranking.choices()), None)
