"""What holds for the package and the notebooks as a whole."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from nbval.plugin import get_sanitize_patterns

import sbc_lab as lab

ROOT = Path(__file__).parents[1]


def test_heavy_libraries_load_on_first_use():
    program = (
        "import sys, sbc_lab as lab; lab.SBC, lab.MemWalker, lab.LocalModel, lab.ServerModel;"
        "print(*{'pandas', 'scipy', 'matplotlib', 'torch', 'openai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def test_every_public_name_exists():
    assert all(getattr(lab, name).__doc__ for name in lab.__all__)
    assert not hasattr(lab, "absent")


def test_the_addresses_come_oldest_first():
    names = [address.name for address in lab.datasets.state_of_the_union()]
    assert (len(names), names[0]) == (237, "1790-Washington-1")
    assert names.index("1953-Truman-1") < names.index("1953-Eisenhower-1")


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
def test_notebooks_are_saved_executed_and_clean(path):
    """nbval does not compare a cell that was saved without running."""
    text = path.read_text("utf-8")
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert "application/vnd.jupyter.widget" not in text
    assert not any(output.get("name") == "stderr" for cell in cells for output in cell["outputs"])


def test_answers_do_not_depend_on_the_order_of_a_set():
    """Two of this question's options tie, so a sum's last bit would choose between them."""
    program = (
        "import sbc_lab as lab; questions = lab.read_questions('data/address-questions.jsonl');"
        "tied = [question for question in questions if question.id == '1790-4'];"
        "print(*lab.compare_reading(tied, lab.LexicalReader(), methods=['bm25']).frame['answer'])"
    )
    answers = {
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "1234"
    }
    assert len(answers) == 1


def test_nbval_reads_every_rule_for_what_may_vary():
    text = (ROOT / "notebooks" / "nbval.cfg").read_text("utf-8")
    assert len(get_sanitize_patterns(text)) == text.count("\nregex: ") > 0
