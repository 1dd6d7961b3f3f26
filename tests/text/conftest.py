import sys

import pytest

from sbc_lab import read_documents
from tests.text.files import write


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    """As in the base install. The tests of scans override this."""
    monkeypatch.setitem(sys.modules, "rapidocr", None)


@pytest.fixture
def read(tmp_path):
    """The document in a file of this name and content."""

    def read(name, content):
        [document] = read_documents(write(tmp_path / name, content))
        return document

    return read
