import html
import re
import struct
from pathlib import Path

import pytest

import sbc_lab as lab

HARBOUR = Path(__file__).parents[3] / "data" / "harbour"
BOOK = "Zoë rowed the boat. Zoë rowed the ferry. Ada mended the bell.".encode("utf-16")
VECTORS = b"3 2\nrowed 0.5 1\nthe 1 0.25\nboat -1 2\n"
BINARY = b"2 2\n" + b"".join(w + b" " + struct.pack("<2f", 0.1, -3.7) for w in (b"the", b"boat"))


@pytest.fixture
def panel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lab.explore()


def upload(place, **files):
    """Each file in two pieces, as the browser would send a large one."""
    for number, (name, data) in enumerate(files.items()):
        for piece, ends in ((data[:5], False), (data[5:], number == len(files) - 1)):
            message = {"upload": "one", "number": number, "name": name, "last": ends}
            place.upload._handle_custom_msg(message, [memoryview(piece)])


def said(widget):
    """The text of all the HTML in a widget."""
    own = getattr(widget, "value", "") if type(widget).__name__ == "HTML" else ""
    parts = [
        html.unescape(re.sub(r"<[^>]*>", "", own)),
        *map(said, getattr(widget, "children", ())),
    ]
    return " ".join(parts)


def test_it_starts_with_nothing_and_writes_nothing(panel, tmp_path):
    assert panel.documents == [] and panel.explorer is None and list(tmp_path.iterdir()) == []
    assert str(tmp_path / "uploads") in said(panel)
    panel._guarded(panel._ask)()
    assert "Upload or name some texts first" in said(panel)


def test_uploads_are_kept_and_open_either_explorer(panel):
    upload(panel._texts, **{"mine.txt": BOOK})
    assert (panel.folder / "texts" / "mine.txt").read_bytes() == BOOK
    panel._ask()
    assert "Ada" in panel.explorer.ask("Who mended the bell?").answer
    panel._predict()
    assert "zoë" in panel.explorer.dictionary
    upload(panel._vectors, **{"mine.vec": VECTORS})
    assert panel.explorer is None and "mine.vec (3 words, 2 dimensions)" in said(panel)
    panel._predict()
    assert panel.explorer.dictionary.words == ["rowed", "the", "boat"]
    panel._vectors.names.value = ""
    assert panel.dictionary is None


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("wiki.vec", VECTORS),
        ("glove.txt", VECTORS[4:]),
        ("sheet.csv", b"word,x,y\nthe,1,2\nboat,3,4\n"),
        ("news.bin", BINARY),
    ],
)
def test_vectors_are_not_taken_for_a_book(panel, name, data):
    upload(panel._texts, **{"mine.txt": BOOK})
    upload(panel._texts, **{name: data})
    assert f"{name}: holds word vectors" in said(panel) and "Still in use: mine.txt" in said(panel)
    assert [document.name for document in panel.documents] == ["mine.txt"]


def test_a_book_is_not_taken_for_vectors(panel):
    upload(panel._vectors, **{"mine.txt": BOOK})
    assert panel.dictionary is None and "mine.txt: is text, not word vectors" in said(panel)
    upload(panel._vectors, **{"cut.vec": VECTORS.replace(b"0.25", b"x")})
    assert "cut.vec, line 3" in said(panel)


def test_every_file_that_is_left_out_is_named(panel):
    pictures = {f"photo{n}.png": b"\x89PNG\r\n\x1a\n" for n in range(6)}
    upload(panel._texts, **{"mine.txt": BOOK}, **pictures)
    assert all(name in said(panel).partition("Left out")[2] for name in pictures)


def test_a_new_panel_takes_up_the_same_files(panel):
    upload(panel._texts, **{"mine.txt": BOOK, "photo.png": b"\x89PNG\r\n\x1a\n"})
    upload(panel._vectors, **{"mine.vec": VECTORS})
    assert "Left out" in said(panel) and "photo.png" in said(panel)
    again = lab.explore()
    assert again.documents == panel.documents != [] and len(again.dictionary) == 3
    (panel.folder / "texts" / "mine.txt").unlink()
    assert "mine.txt: no such file" in said(lab.explore())


@pytest.mark.parametrize("record", ["", "[]", '{"version": 2}', '{"version": 1, "texts": 3}'])
def test_a_damaged_note_of_the_files_is_reported(panel, record):
    panel.folder.mkdir()
    (panel.folder / "in-use.json").write_text(record)
    assert "choose your files again" in said(lab.explore())


def test_a_message_names_the_menu_and_the_menu_reads_the_file_again(panel):
    text = "Паром уходит в семь часов утра, и лодка идёт за ним."
    upload(panel._texts, **{"ferry.txt": text.encode("cp1251")})
    panel._texts.encoding.value = "utf-8"
    assert "Encoding menu" in said(panel) and "encoding=" not in said(panel)
    panel._texts.encoding.value = "cp1251"
    assert panel.documents[0].text == text and "read as cp1251" in said(panel)
    upload(panel._texts, **{"next.txt": text.encode()})
    assert panel.documents[0].text == text and "read as" not in said(panel)


def test_a_column_of_a_table(panel):
    upload(
        panel._texts, **{"reviews.csv": b"stars,body\n5,The ferry was on time.\n1,It was late.\n"}
    )
    assert "Column box" in said(panel) and "column=" not in said(panel)
    panel._texts.option.value = "body"
    assert [d.text for d in panel.documents] == ["The ferry was on time.", "It was late."]
    panel._texts.names.value = str(HARBOUR / "diary.txt")
    assert "In use: diary.txt" in said(panel)


def test_a_named_folder(panel):
    panel._texts.names.value = f'"{HARBOUR}"'
    assert panel.documents == lab.read_documents(HARBOUR)


def test_an_upload_replaces_no_file_and_stays_in_the_folder(panel):
    for data in (b"First words.", b"Second words.", b"Second words."):
        upload(panel._texts, **{"../<b>$x$.txt": data})
    kept = {path.name: path.read_bytes() for path in (panel.folder / "texts").iterdir()}
    assert kept == {"_b_$x$.txt": b"First words.", "_b_$x$ (2).txt": b"Second words."}
    assert panel.documents[0].text == "Second words."
