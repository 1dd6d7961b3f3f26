"""How whole, how true and how quickly documents are read: python -m benchmarks.documents FOLDER

Words: the share of a file's words, as a naive reader finds them, that reach its text.
Outline: the file's own outline is hidden, and compared with the one that is then inferred.
"""

import argparse
import html
import re
import tempfile
import time
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium

import sbc_lab as lab
from benchmarks.measure import machine, report
from sbc_lab.text.sections import Section

_WORD_PARTS = re.compile(r"word/(?:document\d*|footnotes|endnotes|diagrams/data\d*)\.xml")
_UNSEEN = re.compile(
    r"(?s)<(head|script|style|\w+:Fallback|w:moveFrom|w:rt)(?: [^>]*[^/])?>.*?</\1>"
)
_WORD_TEXT = re.compile(r"<[wam]:t(?: [^>]*)?>([^<]*)|</[wa]:p>|<w:(?:tab|br|cr)\b")
_INLINE_TAG = re.compile(r"</?(?:a|b|i|em|strong|span|small)\b[^>]*>")


def naive_text(path: Path) -> str:
    """A file's text with no regard to layout: PDFium's, every `w:t`, or all between the tags."""
    if path.suffix == ".pdf":
        with pdfium.PdfDocument(path) as pdf:
            pages = [page.get_textpage().get_text_bounded() for page in pdf]
        return "\n".join(pages).replace("\x02", "")
    with zipfile.ZipFile(path) as archive:
        wanted = _WORD_PARTS if path.suffix == ".docx" else re.compile(r".*\.(?:x?html?|svg)")
        parts = [
            archive.read(name).decode() for name in archive.namelist() if wanted.fullmatch(name)
        ]
    markup = _UNSEEN.sub("", "".join(parts))
    if path.suffix == ".docx":
        return html.unescape("".join(text or " " for text in _WORD_TEXT.findall(markup)))
    return html.unescape(re.sub("<[^>]*>", " ", _INLINE_TAG.sub("", markup)))


def words(text: str) -> Counter[str]:
    """Hyphens are left out, since a naive reader cannot tell which of them a line's end made."""
    text = re.sub(r"[-\xad\u2011]", "", unicodedata.normalize("NFKC", text))
    return Counter(re.findall(r"[^\W\d_]+|\d+", text.lower()))


def lost_words(path: Path) -> Counter[str]:
    [document] = lab.read_documents(path, boilerplate=True)
    return words(naive_text(path)) - words(document.text)


class Agreement(NamedTuple):
    found: float  # the share of the true titles that are found
    placed: float  # and that are found at the right level
    invented: float  # the share of the inferred titles that are not true


def agreement(true: Sequence[Section], inferred: Sequence[Section]) -> Agreement:
    """Titles are matched in order.

    Two kinds cannot be judged, and count neither way: those deeper than the true outline goes, and
    true titles that come again after its end, where a file repeats its text without the styles.
    """
    wanted, got = _titles(true), _titles(inferred)
    matcher = SequenceMatcher(None, [t for t, _ in wanted], [t for t, _ in got], autojunk=False)
    pairs = [(a + n, b + n) for a, b, size in matcher.get_matching_blocks() for n in range(size)]
    placed = sum(wanted[a][1] == got[b][1] for a, b in pairs)
    deepest, matched = max(level for _, level in wanted), {b for _, b in pairs}
    known, end = set(wanted), max(matched, default=len(got))
    extra = sum(
        level <= deepest and b not in matched and not (b > end and (title, level) in known)
        for b, (title, level) in enumerate(got)
    )
    return Agreement(
        len(pairs) / len(wanted), placed / len(wanted), extra / (extra + len(pairs) or 1)
    )


def _titles(sections: Sequence[Section]) -> list[tuple[str, int]]:
    """Each title's letters, less its number, and its level below the title of the whole, if any."""
    whole = sum(section.level == 1 for section in sections) == 1
    return [
        (re.sub(r"^(?:appendix )?\w(?:\.\d+)*\b|[\W\d_]", "", s.title.lower()), s.level - whole)
        for s in sections[whole:]
    ]


def without_outline(path: Path, document: lab.Document) -> lab.Document | None:
    """A PDF without its bookmarks, or another format's text as plain text."""
    if path.suffix != ".pdf":
        return lab.Document(document.name, document.text)
    with pdfium.PdfDocument(path) as pdf, tempfile.TemporaryDirectory() as folder:
        if not any(True for _ in pdf.get_toc()):
            return None
        with pdfium.PdfDocument.new() as bare:
            bare.import_pages(pdf)
            bare.save(copy := Path(folder, path.name))
        return lab.read_documents(copy)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lost", type=int, default=0, help="how many of the lost words to show")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(machine())
    for path in sorted(arguments.folder.iterdir()):
        if path.suffix not in (".pdf", ".docx", ".epub"):
            continue
        lost = lost_words(path)
        start = time.process_time()
        [document] = lab.read_documents(path)
        report(f"{path.name}: seconds of processor time", time.process_time() - start)
        report("  words kept", 1 - lost.total() / words(naive_text(path)).total())
        if arguments.lost:
            print(f"  most lost: {lost.most_common(arguments.lost)}")
        if len(document.sections) > 1 and (bare := without_outline(path, document)):
            found, placed, invented = agreement(document.sections, bare.sections)
            report("  titles found", found)
            report("  titles found at the right level", placed)
            report("  titles invented", invented)


if __name__ == "__main__":
    main()
