"""`Dictionary`: words, from most to least common, each with a vector."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from sbc_lab.common.arrays import Ints, Numbers
from sbc_lab.common.display import block, counted, table
from sbc_lab.common.errors import InputError, LabError, brief, whole_number
from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.corpus.vocabulary import START
from sbc_lab.sbc.dictionary.checks import checked_list, checked_vector, checked_vectors
from sbc_lab.sbc.geometry.scores import Scores
from sbc_lab.sbc.geometry.space import Space

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

    from sbc_lab.sbc.dictionary.projection import Projection

PLANE_RADIUS = 1000


class UnknownWord(InputError, KeyError):
    __str__ = InputError.__str__  # a KeyError would put its message in quotes


class _FixedList(list[str]):
    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise LabError("a dictionary's words can't be changed: take a copy with list(words)")

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _FixedList, (list(self),)


class Dictionary:
    """The words that can be predicted. A tie goes to the earlier word.

    `vectors` has a row for each word, of any dimension. Integers are kept exact (up to 1e100);
    anything else becomes float64 (up to 1e50).
    With no `vectors`, `words` is a table that holds both: a
    DataFrame, gensim's `KeyedVectors`, or a mapping from word to vector.
    """

    def __init__(
        self, words: Iterable[str] | Mapping[str, ArrayLike], vectors: ArrayLike | None = None
    ) -> None:
        if vectors is None:
            from sbc_lab.vectors.objects import from_object

            words, vectors = from_object(words)
        self._set_words(checked_list(words))
        self._space: Space | None = Space(checked_vectors(vectors, self.words))

    @classmethod
    def without_vectors(cls, words: list[str]) -> Dictionary:
        """What `SBC(None, corpus)` chooses among."""
        dictionary: Dictionary = cls.__new__(cls)
        dictionary._set_words(words)
        dictionary._space = None
        return dictionary

    def _set_words(self, words: list[str]) -> None:
        self.words: list[str] = _FixedList(words)
        self._ids = dict(zip(self.words, range(len(self.words)), strict=True))
        if len(self._ids) < len(self.words):
            at, word = next((i, w) for i, w in enumerate(self.words) if self._ids[w] != i)
            raise InputError(
                f"the word {brief(word)} is in the dictionary twice: "
                f"at positions {at} and {self._ids[word]}"
            )

    @classmethod
    def from_corpus(cls, corpus: Corpus, *, dims: int = 64) -> Dictionary:
        """Unit vectors for all of a corpus's words, commonest first, by PPMI and SVD."""
        from sbc_lab.sbc.dictionary.ppmi import embed
        from sbc_lab.vectors.collector import check_dimension

        knowledge = checked_corpus(corpus).knowledge
        check_dimension(whole_number(dims, "dims"), "from_corpus")
        return cls(*_with_outcomes(corpus, embed(knowledge, int(dims))))

    @classmethod
    def from_file(
        cls, path: StrPath, *, limit: int | None = None, encoding: str | None = None
    ) -> Dictionary:
        """Read GloVe, word2vec, fastText `.vec`, CSV or TSV; `limit` keeps the first words only."""
        from sbc_lab.vectors.read import read_vectors

        return cls(*read_vectors(path, limit=limit, encoding=encoding))

    @classmethod
    def from_pretrained(cls, name: str, words: Iterable[str]) -> Dictionary:
        """Embed `words` with a Hugging Face model, by name or folder. Needs the `llm` extra."""
        from sbc_lab.vectors.pretrained import embed_words

        listed = checked_list(words)
        return cls(listed, embed_words(name, listed))

    @classmethod
    def fit_plane(cls, corpus: Corpus, *, k: int = 2) -> Dictionary:
        """An integer plane of a corpus's words, laid out for the exact rule with window `k`."""
        from sbc_lab.sbc.dictionary.fit_plane import fit_layout

        knowledge = checked_corpus(corpus).knowledge
        layout = fit_layout(knowledge, whole_number(k, "k"), PLANE_RADIUS)
        return cls(*_with_outcomes(corpus, layout))

    @property
    def has_vectors(self) -> bool:
        return self._space is not None

    @property
    def space(self) -> Space:
        if self._space is None:
            raise InputError(
                "this needs word vectors, and the predictor was made without any: give SBC a "
                "Dictionary in place of None, such as Dictionary.from_corpus(corpus)"
            )
        return self._space

    @property
    def vectors(self) -> Numbers:
        """A read-only array with a row for each word."""
        return self.space.vectors

    @property
    def frame(self) -> pd.DataFrame:
        """`word`, then `x` and `y` for a plane, or else `v0`, `v1`, ..."""
        from sbc_lab.common.frames import text_frame

        vectors = self.vectors if self.has_vectors else np.zeros((len(self), 0))
        dims = vectors.shape[1]
        columns = ["x", "y"] if dims == 2 else [f"v{axis}" for axis in range(dims)]
        return text_frame({"word": self.words} | dict(zip(columns, vectors.T, strict=True)))

    @property
    def reachable(self) -> list[str]:
        """The words of a plane that the exact rule can ever predict, in dictionary order.

        They are the first word at each corner of the hull and on each edge, and the first word
        of all, which wins when the sum is zero.
        """
        if self.space.dims != 2:
            raise InputError(
                f"reachable needs two dimensions and this dictionary has {self.space.dims}: "
                "use to_plane() first"
            )
        return [self.words[word] for word in self.space.reachable().tolist()]

    def nearest(self, word_or_vector: str | ArrayLike, *, top: int = 10) -> pd.DataFrame:
        """The words at the smallest angle to a word or a vector: `word`, `similarity` (cosine).

        A word is not listed as its own neighbour.
        """
        from sbc_lab.common.frames import text_frame

        space, top = self.space, whole_number(top, "top")
        if isinstance(word_or_vector, str):
            vector, name = self[word_or_vector], f"the vector of {brief(word_or_vector)}"
        else:
            vector, name = checked_vector(word_or_vector, space.dims), "the vector"
        if not vector.any():
            raise InputError(f"{name} is zero, so it has no direction and no nearest words")
        cosines = np.clip(space.cosines(vector), -1.0, 1.0)
        if isinstance(word_or_vector, str):
            cosines[self._ids[word_or_vector]] = -np.inf
        best = Scores(cosines, 1e-12).best(top)
        return text_frame({"word": self.spellings[best], "similarity": cosines[best]})

    def save(self, path: StrPath) -> None:
        """Write word2vec text, or its binary form if the name ends in .bin. gensim reads both."""
        from sbc_lab.sbc.dictionary.word2vec import write_word2vec

        write_word2vec(as_path(path), self.words, self.vectors)

    def to_plane(self, *, projection: Projection | None = None) -> Dictionary:
        """The same words at integers in -1000..1000, on the two principal axes.

        A dictionary that is a plane already keeps its axes and origin. `projection` replaces the
        principal axes by any object with `fit_transform`, such as scikit-learn's `TSNE()`.
        """
        from sbc_lab.sbc.dictionary.projection import principal_plane, projected

        space = self.space
        if projection is not None:
            points = projected(self.vectors.astype(float), projection)
        elif space.dims == 2 and space.exact and space.largest <= PLANE_RADIUS:
            return self
        else:
            points = principal_plane(self.vectors.astype(float))
        points *= PLANE_RADIUS / (np.abs(points).max() or 1.0)
        return self._with_vectors(np.rint(points).astype(np.int64))

    def _with_vectors(self, vectors: Numbers) -> Dictionary:
        other: Dictionary = copy.copy(self)
        other._space = Space(vectors)
        return other

    def moved(self, word: str, vector: Sequence[float]) -> Dictionary:
        """A copy with one word elsewhere. An integer dictionary stays one, by rounding."""
        values: list[Any] = [round(value) for value in vector] if self.space.exact else [*vector]
        wide = self.space.exact and max(map(abs, values)) >= 2**63
        vectors = self.vectors.astype(object) if wide else self.vectors.copy()
        vectors[self._ids[word]] = values
        return self._with_vectors(vectors)

    @cached_property
    def spellings(self) -> np.ndarray:
        """The words as an array to be indexed by entry; -1 gives None."""
        return np.array([*self.words, None], dtype=object)

    def spellings_with(self, new_words: Sequence[str]) -> np.ndarray:
        """`spellings` with further entries, for words that a rule copied from a query."""
        if not new_words:
            return self.spellings
        return np.insert(self.spellings, -1, np.array(new_words, dtype=object))

    def encode(self, words: Sequence[str]) -> Ints:
        """Each word's place in the dictionary, or -1."""
        return np.fromiter(map(self._ids.get, words, repeat(-1)), np.int64, len(words))

    def __getitem__(self, word: str) -> Numbers:
        """A copy of a word's vector."""
        if not isinstance(word, str):
            raise UnknownWord(f"a dictionary is asked for one word, not {brief(word)}")
        if word not in self._ids:
            other = next((w for w in (word.lower(), word.strip(), f" {word}") if w in self), None)
            hint = "" if other is None else f", but {brief(other)} is"
            raise UnknownWord(f"{brief(word)} is not in the dictionary{hint}")
        return np.array(self.vectors[self._ids[word]])

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self._ids

    def __repr__(self) -> str:
        if not self.has_vectors:
            return f"Dictionary({counted(len(self), 'word')}, no vectors)"
        kind, dims = "integer" if self.space.exact else "float", self.space.dims
        return f"Dictionary({counted(len(self), 'word')}, {counted(dims, f'{kind} dimension')})"

    def _repr_html_(self) -> str:
        frame = self.frame.iloc[:, :7]
        return block(f"<p>{self!r}</p>{table(frame, rows=12, digits=2)}")


def outcomes(corpus: Corpus) -> list[str]:
    """A corpus's words that can be predicted: all but the marker of a sentence's start."""
    words = corpus.knowledge.words
    return [word for word in words if word != START] if corpus.sentences else words


def _with_outcomes(corpus: Corpus, vectors: Numbers) -> tuple[list[str], Numbers]:
    if corpus.sentences:
        vectors = np.delete(vectors, corpus.knowledge.words.index(START), axis=0)
    return outcomes(corpus), vectors


def checked_corpus(corpus: object) -> Corpus:
    if not isinstance(corpus, Corpus):
        raise InputError(f"expected a Corpus, not {brief(corpus)}: make one with Corpus(documents)")
    return corpus
