"""The file format of problem L, "LLMs", Maratona SBC de Programação 2025, first phase.

The file is a sequence of items between white space, so line breaks carry no meaning. They only
serve to say where a fault is, and which count is its likely cause.
"""

from __future__ import annotations

import os
import re
from itertools import chain
from typing import TYPE_CHECKING

from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.common.storage import as_path
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.predictor import SBC, checked_queries

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sbc_lab.common.storage import StrPath
    from sbc_lab.sbc.corpus.corpus import Query

INTEGER = re.compile(r"[+-]?[0-9]{1,100}")
_UNPRINTED = re.compile(r"[\0-\x1f\ud800-\udfff\ufeff]")


class Problem:
    """A contest file: its predictor `sbc`, and its `queries`, each a list of words."""

    def __init__(self, sbc: SBC, queries: list[list[str]]) -> None:
        self.sbc, self.queries = sbc, queries

    def output(self) -> str:
        """The judge's expected output."""
        lines = [[*query, self.sbc.predict(query).word or "*"] for query in self.queries]
        return "".join(" ".join(line) + "\n" for line in lines)

    def __repr__(self) -> str:
        return (
            f"Problem({len(self.sbc.dictionary):,} dictionary words, {len(self.sbc.corpus):,} "
            f"words of knowledge base, K = {self.sbc.k}, queries: {len(self.queries):,})"
        )


def read_problem(path: StrPath) -> Problem:
    """Read a contest file. The contest's bounds on sizes and letters are not enforced."""
    file = as_path(path)
    try:
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    return parse_problem(data, os.fspath(path))


def write_problem(
    path: StrPath, sbc: SBC, queries: Iterable[Query], *, answers: StrPath | None = None
) -> Problem:
    """Write a contest file that `solve` answers as `sbc` does, and to `answers` what it prints.

    What the format cannot hold is refused. Passing the contest's own bounds is only warned of.
    """
    from sbc_lab.files.saving import FileKind, saving

    file = as_path(path)
    answer_file = None if answers is None else as_path(answers, "a path to write the answers to")
    if answer_file and answer_file.resolve() == file.resolve():
        raise InputError(f"{file}: the problem and its answers need a file each")
    if not isinstance(sbc, SBC):
        raise InputError(f"write_problem takes a path, an SBC and queries, not {brief(sbc)}")
    asked = [sbc.corpus.query_words(query) for query in checked_queries(queries)]
    knowledge, stream = sbc.corpus.knowledge, sbc.corpus.knowledge.stream()
    text = knowledge.spellings[stream[stream > 0]].tolist()
    words = list(dict.fromkeys(chain(sbc.dictionary.words, knowledge.words, *asked)))
    if obstacles := list(_obstacles(sbc, words)):
        raise InputError(f"this cannot be a contest file: {'; '.join(obstacles)}")
    points = zip(sbc.dictionary.words, sbc.dictionary.vectors.tolist(), strict=True)
    lines = [len(sbc.dictionary), *(f"{word} {x} {y}" for word, (x, y) in points), len(text)]
    lines += [" ".join(text[at : at + 8]) for at in range(0, len(text), 8)]
    lines += [f"{len(asked)} {sbc.k}", *(" ".join([str(len(q)), *q]) for q in asked)]
    data = "".join(f"{line}\n" for line in lines).encode()
    problem = parse_problem(data, os.fspath(file))
    for query in asked:
        if (ours := sbc.predict(query).word) != (theirs := problem.sbc.predict(query).word):
            raise InputError(
                f"a contest file has one text, and joining the corpus's documents turns the answer "
                f"to {brief(' '.join(query))} from {ours!r} into {theirs!r}: use one document"
            )
    with saving(file, FileKind("a contest file", (".in",), rb"\s*\d+\s+\S+\s+-?\d")) as written:
        written.write(data)
        if answer_file:  # which is bare words, so any text may be one
            with saving(answer_file, FileKind("a file of answers", (".out",), rb"[^\0]*\Z")) as out:
                out.write(problem.output().encode())
    if passed := list(_bounds_passed(problem, words)):
        warn(f"{file}: solve reads it, but it passes the contest's bounds: {'; '.join(passed)}")
    return problem


def _obstacles(sbc: SBC, words: list[str]) -> Iterator[str]:
    dictionary = sbc.dictionary
    if not (dictionary.has_vectors and dictionary.space.dims == 2 and dictionary.space.exact):
        yield "its vectors must be two integers each, as to_plane() and fit_plane() make them"
    if sbc.rule != "inner":
        yield 'the contest knows only the rule "inner"'
    if sbc.k == "longest":
        yield 'K must be a number, not "longest"'
    if sbc.corpus.sentences:
        yield "the contest knows no sentences, so make the corpus without sentences=True"
    if numbers := list(filter(INTEGER.fullmatch, words)):
        yield f"a word cannot be a bare number, as {_some(numbers)}"
    if broken := [word for word in words if word.split() != [word] or _UNPRINTED.search(word)]:
        yield f"a word cannot be empty or hold spaces or control characters, as {_some(broken)}"


def _bounds_passed(problem: Problem, words: list[str]) -> Iterator[str]:
    sbc, k = problem.sbc, int(problem.sbc.k)
    sizes = [len(query) for query in problem.queries]
    for name, values, least, most in (
        ("the dictionary's size", [len(sbc.dictionary)], 2, 1000),
        ("a coordinate's size", [sbc.dictionary.space.largest], 0, 1000),
        ("the text's length", [len(sbc.corpus)], 2, 1000),
        ("the number of queries", [len(sizes)], 1, 10),
        ("K", [k], 1, 5),
        ("a query's length", sizes, k, 8),
    ):
        if outside := [value for value in values if not least <= value <= most]:
            yield f"{name} is {outside[0]:,}, not {least} to {most:,}"
    if others := [word for word in words if not re.fullmatch("[a-z]{1,12}", word)]:
        yield f"a word is 1 to 12 letters from a to z, unlike {_some(others)}"


def _some(words: list[str]) -> str:
    return ", ".join(map(brief, words[:3])) + f" and {len(words) - 3:,} more" * (len(words) > 3)


def parse_problem(data: bytes, name: str) -> Problem:
    from sbc_lab.files.encoding import decode

    items = _Items(decode(data, name), name)
    size = items.count("the number of dictionary words", least=1)
    lines: dict[str, int] = {}
    vectors = []
    for number in range(1, size + 1):
        word = items.word(f"dictionary word {number} of {size}")
        if word in lines:
            raise items.fault(
                f"{brief(word)} is in the dictionary twice, first on line {lines[word]}"
            )
        lines[word] = items.line
        vectors.append([items.integer(f"the {axis} of {brief(word)}") for axis in "XY"])
    text = items.words(items.count("the knowledge base's length", least=1), "the knowledge base")
    asked = items.count("the number of queries", least=0)
    last_count = items.counted
    k = items.count("K", least=1)
    queries = []
    for number in range(1, asked + 1):
        length = items.count(f"the length of query {number} of {asked}", least=0, due_to=last_count)
        queries.append(items.words(length, f"query {number}"))
    items.finish(last_count)
    sbc = SBC.quietly(Dictionary(list(lines), vectors), Corpus.from_tokens([text]), k, "inner")
    return Problem(sbc, queries)


class _Items:
    """The file's items in order, with the line of the last one taken and the last count read."""

    def __init__(self, text: str, name: str) -> None:
        rows = enumerate(re.split(r"\r\n?|\n", text.rstrip("\x1a")), start=1)
        self._items = iter([(line, item) for line, row in rows for item in row.split()])
        self._name, self.line, self.counted = name, 1, ""

    def fault(self, cause: str, *counts: str) -> InputError:
        named = " and ".join(dict.fromkeys(filter(None, counts)))
        return InputError(f"{self._name}, line {self.line}: {cause}{named and f' (check {named})'}")

    def _take(self, wanted: str, due_to: str = "") -> str:
        self.line, item = next(self._items, (self.line, ""))
        if not item:
            raise self.fault(f"the file ends before {wanted}", due_to or self.counted)
        return item

    def word(self, wanted: str) -> str:
        """A number is no word here, or a wrong count could shift the file and still be read."""
        item = self._take(wanted)
        if INTEGER.fullmatch(item):
            raise self.fault(f"expected {wanted}, found the number {item}", self.counted)
        return item

    def words(self, size: int, whose: str) -> list[str]:
        return [self.word(f"word {number} of {size} in {whose}") for number in range(1, size + 1)]

    def integer(self, wanted: str, check: str = "", due_to: str = "") -> int:
        item = self._take(wanted, due_to)
        if not INTEGER.fullmatch(item):
            cause = f"expected an integer for {wanted}, found {brief(item)}"
            raise self.fault(cause, check if item[0].isalpha() else "")
        return int(item)

    def count(self, wanted: str, *, least: int, due_to: str = "") -> int:
        value = self.integer(wanted, self.counted, due_to)
        if value < least:
            raise self.fault(f"{wanted} must be at least {least}, not {value}")
        self.counted = f"{wanted}, {value}, on line {self.line}"
        return value

    def finish(self, queries: str) -> None:
        self.line, item = next(self._items, (self.line, ""))
        if item:
            suspect = queries if INTEGER.fullmatch(item) else self.counted
            raise self.fault(f"found {brief(item)} after the last query", suspect)
