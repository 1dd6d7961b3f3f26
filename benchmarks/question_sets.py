"""The questions on which walks are fitted and measured. Each set has a part for either.

The JSON Lines files here hold model-written, model-labelled questions on documents that are not
part of the project. So that they quote none of them, each place that answers a question is a
*fingerprint*: the length and checksum of a run of words, found again however the document was read.
"""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

import sbc_lab as lab
from sbc_lab.memwalker.experiments.measures import score_answer

EVERYDAY = Path(__file__).with_name("everyday.jsonl")
FOLLOW_UPS, GRID = EVERYDAY.with_name("follow_ups.jsonl"), EVERYDAY.with_name("grid.jsonl")
PORTUGUESE = "books/dom-casmurro.utf8.txt"
FILES = {
    "own-words": "own-words.jsonl",
    "squad": "squad-articles.jsonl",
    "squad2": "squad2.json",
    "fairytaleqa": "fairytaleqa.jsonl",
    "hotpotqa": "hotpotqa.json",
    "musique": "musique.json",
}
SETS = ("everyday", "portuguese", "reports", *FILES, "hotpotqa-plain")
Span = tuple[int, int]


@dataclass(frozen=True)
class Case:
    """`places` each hold the answer; if `hops`, all are needed. With none, there is no answer."""

    document: lab.Document
    question: str
    places: tuple[Span, ...]
    fit: bool
    hops: bool = False
    answers: tuple[str, ...] = ()

    def found_in(self, spans: Sequence[Span]) -> bool:
        """Whether some spans cover most of a place, or reach into every hop."""
        covered = [
            sum(max(0, min(end, b) - max(start, a)) for a, b in spans) / (end - start)
            for start, end in self.places
        ]
        return all(covered) if self.hops else any(share > 2 / 3 for share in covered)

    def answered_by(self, walk, quotes: bool) -> bool:
        """Whether the passages shown hold the answer.

        A model's own words must also be right: an accepted answer, or else a span that shares a
        word with a place.
        """
        if walk.answer is None or quotes:
            return self.found_in([(p.start, p.end) for p in walk.passages])
        return self.accepts(walk.answer, walk.passages)

    def accepts(self, answer: str, passages: Sequence) -> bool:
        if self.answers:
            return score_answer(answer, self.answers).f1 >= 0.5
        places = [(a, b) for a, b in self.places for p in passages if p.start < b and a < p.end]
        new = set(_words(answer)) - set(_words(self.question))
        return any(new.intersection(_words(self.document.text[a:b])) for a, b in places)


def _words(text: str) -> list[str]:
    return re.findall(r"\w{4,}|\d+", text.lower())


def fingerprint(quote: str) -> str:
    letters = _letters(quote)
    return f"{len(letters)}:{zlib.crc32(letters):08x}"


def _letters(text: str) -> bytes:
    return "".join(re.findall(r"[^\W_]+", text.lower())).encode()


def find_fingerprints(text: str, wanted: set[str]) -> dict[str, list[Span]]:
    """The spans of each fingerprint in a text."""
    words = list(re.finditer(r"[^\W_]+", text))
    pieces = [_letters(word[0]) for word in words]
    letters, edges = b"".join(pieces), [0, *accumulate(map(len, pieces))]
    ending_at = dict(zip(edges[1:], words, strict=True))
    found: dict[str, list[Span]] = {mark: [] for mark in wanted}
    sought: dict[int, dict[int, str]] = {}
    for mark in wanted:
        length, checksum = mark.split(":")
        sought.setdefault(int(length), {})[int(checksum, 16)] = mark
    for length, marks in sought.items():
        for edge, word in zip(edges, words, strict=False):
            last = ending_at.get(edge + length)
            if last and (mark := marks.get(zlib.crc32(letters[edge : edge + length]))):
                found[mark].append((word.start(), last.end()))
    return found


@cache
def document(data: Path | None, name: str) -> lab.Document:
    """A file under `data`, or one of the addresses."""
    if "/" in name:
        return lab.read_documents(data / name)[0]
    return next(d for d in lab.datasets.state_of_the_union() if d.name == name)


def labelled(
    data: Path | None, file: Path, only: Sequence[str] = ()
) -> Iterator[tuple[Case, dict]]:
    """Each question of one of our own files, with its line there."""
    rows = list(map(json.loads, file.read_text("utf-8").splitlines()))
    for name in only or dict.fromkeys(row["document"] for row in rows):
        own, read = [row for row in rows if row["document"] == name], document(data, name)
        found = find_fingerprints(read.text, {mark for row in own for mark in row["places"]})
        for row in own:
            places = tuple(span for mark in row["places"] for span in found[mark])
            if row["places"] and not places:
                print(f"Left out, since the text no longer has its answer: {row['question']}")
                continue
            yield Case(read, row["question"], places, row["part"] == "fit"), row


def everyday(data: Path | None, only: Sequence[str] = ()) -> Iterator[Case]:
    return (case for case, _ in labelled(data, EVERYDAY, only))


def public(data: Path, file: str) -> Iterator[Case]:
    """Every other document is for fitting, or every other question if all share one text.

    A place is an accepted answer within the evidence, or else the evidence itself.
    """
    options = {"unanswerable": True} if file == "squad2.json" else {}
    questions = list(lab.read_questions(data / "questions" / file, **options))
    documents = list(dict.fromkeys(question.document for question in questions))
    for number, question in enumerate(questions):
        text, hops = question.document.text, len(documents) == 1
        quoted = [
            match.span()
            for answer in filter(str.strip, question.answers)
            for pattern in [re.compile(rf"(?<!\w){re.escape(answer)}(?!\w)", re.I)]
            for span in question.evidence or [(0, len(text))]
            for match in pattern.finditer(text, *span)
        ]
        places = tuple(question.evidence if hops else quoted or question.evidence)
        fit = (number if hops else documents.index(question.document)) % 2 == 0
        if places or question.unanswerable:
            answers = tuple(question.answers)
            yield Case(question.document, question.question, places, fit, hops, answers)


def as_plain_text(document: lab.Document) -> lab.Document:
    """A pool of paragraphs with no sections: each title is only the line above its paragraph."""
    characters = list(document.text)
    for section in document.sections:
        characters[section.body] = " "
    return lab.Document(document.name, "".join(characters))


def reports(data: Path) -> Iterator[Case]:
    """Analysts' questions on annual reports. A place is a whole page."""
    for line in (data / "documents" / "report-questions.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        read = document(data, f"documents/{row['file']}")
        edges = [*read.pages, len(read.text)]
        places = tuple((edges[page - 1], edges[page]) for page in row["pages"])
        yield Case(read, row["question"], places, fit=False)


def load(data: Path, name: str) -> list[Case]:
    """The two smallest sets are all for reporting."""
    if name == "portuguese":
        return list(everyday(data, [PORTUGUESE]))
    if name == "everyday":
        return [case for case in everyday(data) if case.document != document(data, PORTUGUESE)]
    if name == "reports":
        return list(reports(data))
    cases = list(public(data, FILES[name.removesuffix("-plain")]))
    if name == "hotpotqa-plain":
        plain = as_plain_text(cases[0].document)
        return [replace(case, document=plain) for case in cases]
    return [replace(case, fit=False) for case in cases] if name == "own-words" else cases
