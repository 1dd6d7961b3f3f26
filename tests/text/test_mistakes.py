"""Slips that are easy to make in naming or writing a text."""

import pytest

import sbc_lab as lab


def test_a_file_given_twice_is_read_once(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(name)
    paths = [tmp_path / name for name in ("a.txt", "*.txt", "b.txt", "")]
    assert [document.text for document in lab.read_documents(paths)] == ["a", "b"]


@pytest.mark.parametrize("path", ["report.pdf", "books/"])
def test_a_path_given_as_a_string_is_refused_with_both_remedies(path):
    for take in (lab.Corpus, lab.MemWalker().build):
        with pytest.raises(lab.InputError, match=rf"Path\('{path}'\).*Document\(name, '{path}'\)"):
            take(path)


def test_markdown_may_name_a_tag(tmp_path):
    (tmp_path / "a.md").write_text("Use the <title> tag *once*.")
    assert lab.read_documents(tmp_path / "a.md")[0].text == "Use the <title> tag once."
