"""Word vectors from counts: positive pointwise mutual information, reduced by SVD."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, tally
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.dictionary.projection import fixed_signs
from sbc_lab.sbc.geometry.space import lengths

OFFSETS = (-2, -1, 1, 2)
REACH = max(map(abs, OFFSETS))
SMOOTHING = 0.75  # context counts are raised to this, or rare contexts would dominate
DENSE_WORDS = 600
IDS_AT_ONCE = 1 << 22


def embed(knowledge: KnowledgeBase, dims: int) -> Floats:
    """A unit vector for each word. Axes beyond the counts' rank are zero.

    The axes are not scaled by their singular values: that would crowd the common words together.
    """
    pieces = knowledge.pieces(IDS_AT_ONCE, REACH)
    axes = _leading_axes(_ppmi(_neighbour_counts(pieces, len(knowledge.counts))), dims)
    vectors = np.zeros((len(knowledge.counts), dims))
    vectors[:, : axes.shape[1]] = fixed_signs(axes)
    # A word that shares no context with the rest has no direction; it gets an arbitrary one.
    lost = lengths(vectors) < 1e-9
    vectors[lost] = np.random.default_rng(0).normal(size=(lost.sum(), dims))
    return vectors / lengths(vectors)[:, None]


def rough_vectors(stream: Ints, size: int, dims: int) -> Floats:
    """Vectors for the ids 1 to `size`, at nearly the angles of `embed`'s, but sooner."""
    matrix = _ppmi(_neighbour_counts([np.pad(stream, (REACH, 0))], size))
    axes = _leading_axes(matrix.astype(np.float32), dims, tolerance=1e-3)
    return np.pad(axes, ((0, 0), (0, dims - axes.shape[1])))


def _neighbour_counts(pieces: Iterable[Ints], size: int) -> Any:
    """Each piece of the stream starts with the `REACH` ids before it."""
    from scipy import sparse

    pairs = {gap: sparse.csr_array((size, size)) for gap in range(1, REACH + 1)}
    for piece in pieces:
        ids = piece.astype(np.int64) - 1
        later = ids[REACH:]
        together = later >= 0
        for gap in pairs:
            earlier = ids[REACH - gap : len(ids) - gap]
            together &= earlier >= 0
            keys, counts = tally(earlier[together] * size + later[together])
            pairs[gap] += sparse.csr_array((counts, np.divmod(keys, size)), (size, size))
    return sparse.hstack([pairs[o] if o > 0 else pairs[-o].T for o in OFFSETS], format="csr")


def _ppmi(counts: Any) -> Any:
    cells = counts.tocoo()
    words, contexts = counts.sum(axis=1), counts.sum(axis=0) ** SMOOTHING
    ratio = cells.data * contexts.sum() / (words[cells.row] * contexts[cells.col])
    cells.data = np.maximum(np.log(ratio), 0.0)
    cells.eliminate_zeros()
    return cells.tocsr()


def _leading_axes(matrix: Any, dims: int, tolerance: float = 1e-9) -> Floats:
    """Left singular vectors, strongest first."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    size = matrix.shape[0]
    if not matrix.nnz:
        return np.zeros((size, 0))
    if size <= max(DENSE_WORDS, 2 * dims + 1):
        squares, axes = np.linalg.eigh((matrix.astype(float) @ matrix.T).toarray())
    else:
        gram = LinearOperator((size, size), lambda v: matrix @ (matrix.T @ v), dtype=matrix.dtype)
        start = np.random.default_rng(0).random(size).astype(matrix.dtype)
        squares, axes = eigsh(gram, dims, v0=start, tol=tolerance)
    order = np.argsort(-squares)[:dims]
    order = order[squares[order] > 1e-12 * squares.max()]
    return np.asarray(axes[:, order])
