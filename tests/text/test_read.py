import bz2
import gzip
import lzma
import tracemalloc
import unicodedata

import pytest

from sbc_lab import InputError, LabWarning, Tokenizer, read_documents
from sbc_lab.files import limits
from sbc_lab.text.document import page_at
from sbc_lab.text.formats.gutenberg import without_boilerplate
from sbc_lab.text.read import document_names, find_files, stream_text
from tests.text.files import pdf, write, zipped

TEXT = "Zoë's café opened.\n\nIt didn't close.\n"
BOOK = (
    "The Project Gutenberg eBook of Tides\n\n*** START OF THE PROJECT GUTENBERG EBOOK\nTIDES ***\n"
    "\n\nProduced by Some\nVolunteers\n\n\n{}\nEnd of Project Gutenberg's Tides\n\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK TIDES ***\nTerms, to hear about new eBooks.\n"
)


def text_of(path, **options):
    [document] = read_documents(path, **options)
    assert "".join(stream_text(path, **options)) == document.text
    return document.text


FORMS = {
    "bom.txt": TEXT.encode("utf-8-sig"),
    "wide.txt": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "mac.txt": TEXT.replace("\n", "\r").encode(),
    "latin.txt": TEXT.encode("latin-1"),
    "curly.txt": TEXT.replace("'", "’").encode("cp1252"),
    "decomposed.txt": unicodedata.normalize("NFD", TEXT).encode(),
    "a.txt.gz": gzip.compress(TEXT.encode("utf-16")),
    "gzip-by-content.txt": gzip.compress(TEXT.encode()),
    "a.bz2": bz2.compress(TEXT.encode()),
    "a.xz": lzma.compress(TEXT.encode()),
    "a.zip": zipped(**{"a.txt": TEXT, "__MACOSX/._a.txt": "x", "README": "x"}),
    "a.md.gz": gzip.compress(b"# Zo&euml;'s [caf\xc3\xa9](http://x.y) opened\nIt **did**n't close"),
    "page": "<!DOCTYPE html><p>Zoë&#39;s caf&eacute;<br>opened<p>It <b>did</b>n't close",
    "a.pdf": pdf("Zoë’s café opened.", "It didn't close."),
    "book.txt": BOOK.format(TEXT).replace("\n", "\r\n").encode("utf-8-sig"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_words(tmp_path, name):
    assert Tokenizer()(text_of(write(tmp_path / name, FORMS[name]))) == Tokenizer()(TEXT)


def test_plain_text_is_kept_but_for_its_line_ends(tmp_path):
    assert text_of(write(tmp_path / "a.txt", " a <b>\r\n\r\n# *c*\r")) == " a <b>\n\n# *c*\n"


def test_html_gives_what_a_reader_sees(tmp_path):
    page = """<html><head><meta charset="windows-1251"><title>Tab</title><style>p {}</style>
    <script>if (a < b) say("<p>")</script></head><body><h1>Река</h1><!-- note -->
    <p>One
       <i>line</i>, x &lt; y</p><svg><svg></svg><text>no</text></svg><ul><li>a<li>b</ul>
    <table><tr><td>c<td>d<tr><td>e</table><pre>f\n  g</pre>"""
    expected = "Река\n\nOne line, x < y\n\n• a\n• b\n\n| c | d |\n| e | |\n\nf\n  g"
    assert text_of(write(tmp_path / "a.htm", page, "cp1251")) == expected


def test_markdown_gives_what_a_reader_sees(tmp_path):
    source = (
        "---\nlayout: x\n---\n# Top\n\nSee [this][1] ![](a.png)\n\n```py\na < b\n```\n\n[1]: b.html"
    )
    assert text_of(write(tmp_path / "a.md", source)) == "Top\n\nSee this\n\na < b"


def test_pdf_pages_count_the_dropped_boilerplate(tmp_path):
    pages = ["Legal\nnotes", "*** START OF THE PROJECT GUTENBERG EBOOK X ***\nEbb.", "Flow."]
    [document] = read_documents(write(tmp_path / "a.pdf", pdf(*pages)))
    assert (document.text, page_at(document, 0), page_at(document, 6)) == ("Ebb.\n\nFlow.", 2, 3)


def test_sections_count_the_dropped_boilerplate(read):
    page = "<h1>Terms</h1><pre>" + BOOK.format("</pre><h2>Ebb</h2><p>Out.</p><pre>")
    document = read("a.html", page)
    [section] = document.sections
    assert document.text[section.start : section.end].strip() == "Ebb\n\nOut."


def test_boilerplate_has_a_switch(tmp_path):
    path = write(tmp_path / "a.txt", BOOK.format("Ebb."))
    assert text_of(path) == "Ebb.\n"
    assert text_of(path, boilerplate=True) == BOOK.format("Ebb.")


@pytest.mark.parametrize("size", [7, 401, 5000, 10**6])
def test_joined_books_lose_only_their_boilerplate(size):
    body = "The end of Project Gutenberg is not near.\n" * 2000
    text = BOOK.format(body) + BOOK.format("Flow.") + "My notes."
    pieces = (text[at : at + size] for at in range(0, len(text), size))
    assert "".join(without_boilerplate(pieces)) == body + "\nFlow.\nMy notes."


REFUSED = {
    "scan.pdf": (pdf(None), "no text, as with a scan"),
    "cut.pdf": (pdf("words")[:200], "damaged"),
    "cut.gz": (gzip.compress(TEXT.encode())[:-9], "cut short"),
    "empty.txt": (b" \n", "holds no text"),
    "photo.txt": (b"\x89PNG\r\n", "an image"),
    "a.docx": (zipped(**{"word/document.xml": ""}), "damaged"),
    "two.zip": (zipped(a="a", b="b"), r"2 files \(a, b\)"),
    "noise.txt": (bytes(range(256)), "not a text file"),
    "open.html": (b"<p>a\n<script>b", "line 2: <script> is never closed"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_file_and_the_cause(tmp_path, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_documents(write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("absent.txt", "no such file"),
        ("*.absent", "no file matches"),
        (".", "holds no text file"),
        ("https://example.org/a.txt", "web address"),
        ("", "not a file's path"),
        (3, "expected a file's path"),
    ],
)
def test_bad_paths(tmp_path, monkeypatch, path, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        read_documents(path)


def test_a_table_read_as_text_gets_a_warning(tmp_path):
    with pytest.warns(LabWarning, match="pass that column"):
        read_documents(write(tmp_path / "a.csv", "id,text\n1,a"))


def test_folder(tmp_path):
    for name in ["ch10.txt", "ch2.txt", "sub/ch2.txt", ".hidden.txt", ".git/a.txt", "data.csv"]:
        write(tmp_path / name, "words")
    write(tmp_path / "scan.pdf", pdf(None))
    write(tmp_path / "empty.txt", "")
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    with pytest.warns(LabWarning) as caught:
        documents, files = read_documents(tmp_path), find_files(tmp_path)
    names = [document.name for document in documents]
    assert names == document_names(files) == ["ch2.txt", "ch10.txt", "sub/ch2.txt"]
    first, second = (str(warning.message) for warning in caught)
    assert first == second
    assert all(part in first for part in ("3 of 6", "data.csv", "scan.pdf", "empty.txt"))


def test_globs(tmp_path):
    folder = tmp_path / "notes [old]"
    for name in ["a.log", ".b.log", "c.txt", "sub/d.log"]:
        write(folder / name, "words")
    assert [d.name for d in read_documents(folder / "*.log")] == ["a.log"]
    assert [d.name for d in read_documents(folder / "**" / "*.log")] == ["a.log", "sub/d.log"]


def test_a_large_file_streams_in_bounded_memory(tmp_path):
    line = "naïve words in a long file\r\n"
    path = write(tmp_path / "a.gz", gzip.compress(line.encode("cp1252") * 1_200_000, 1))
    size = 0
    next(stream_text(path))  # the detector loads its tables once
    tracemalloc.start()
    for piece in stream_text(path):
        assert piece[-1].isspace()
        size += len(piece)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == 1_200_000 * (len(line) - 1)
    assert peak < size * 0.6


def test_limits(tmp_path, monkeypatch):
    for name in ("UNPACKED_FLOOR", "UNBROKEN_TEXT"):
        monkeypatch.setattr(limits, name, limits.MIB)
    with pytest.raises(InputError, match="unpacks to more than 1 MiB"):
        read_documents(write(tmp_path / "a.gz", gzip.compress(b"a " * limits.MIB)))
    path = write(tmp_path / "a.txt", b"a\n" + b"a" * 3 * limits.MIB)
    with pytest.raises(InputError, match="line 2: runs for over"):
        read_documents(path)
    monkeypatch.setattr(limits, "WHOLE_FILE", limits.MIB)
    with pytest.raises(InputError, match=r"Corpus\.build streams"):
        read_documents(path)
