import os
import subprocess
import sys

import pytest

import sbc_lab as lab
from sbc_lab.common.storage import atomic_write

KILLED = """
import os, sys
from sbc_lab.common.storage import atomic_write
with atomic_write(sys.argv[1]) as file:
    file.write(b"half")
    os._exit(9)
"""


def write(path, data):
    with atomic_write(path) as file:
        file.write(data)


def test_the_next_save_clears_the_draft_of_a_killed_one(tmp_path):
    assert subprocess.call([sys.executable, "-c", KILLED, tmp_path / "a"]) == 9
    assert len(os.listdir(tmp_path)) == 1
    write(tmp_path / "b", b"whole")
    assert os.listdir(tmp_path) == ["b"]


def test_a_draft_that_is_being_written_is_left_alone(tmp_path):
    with atomic_write(tmp_path / "a") as file:
        write(tmp_path / "a", b"quick")
        file.write(b"slow")
    assert (tmp_path / "a").read_bytes() == b"slow"


def test_the_draft_of_a_private_file_is_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    with atomic_write(tmp_path / "a"):
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 2


def test_only_a_regular_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(lab.InputError, match="no regular file"):
        write(tmp_path / "pipe", b"tea")
    with pytest.raises(lab.InputError, match="is a folder"):
        write(tmp_path, b"tea")
