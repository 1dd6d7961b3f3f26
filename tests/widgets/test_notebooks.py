"""A notebook with a panel holds no hidden text, and passes under nbval however it was saved."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook, new_output

from sbc_lab.widgets.shared.stand_in import stand_in

SOURCE = """import sbc_lab as lab
lab.explore(lab.SBC(lab.Dictionary.from_corpus(lab.Corpus("a b a c")), lab.Corpus("a b a c")))"""
PANEL = {"text/plain": "<SBC explorer: run this cell in JupyterLab to use it>"}
SAVED = {
    "with no browser": [PANEL, stand_in()],
    "from a browser": [PANEL, stand_in(b"pixels", "a → b")],
    "with another output": [PANEL, {"text/html": "<b>stale</b>"}],
}


def test_only_the_stand_in_is_left_out_of_the_comparison(tmp_path):
    cells = [
        new_code_cell(
            SOURCE, execution_count=1, outputs=[new_output("display_data", each) for each in saved]
        )
        for saved in SAVED.values()
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "mine.ipynb")
    for name in ("conftest.py", "nbval.cfg"):
        shutil.copy(Path(__file__).parents[2] / "notebooks" / name, tmp_path)
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 2 passed" in report and "FAILED mine.ipynb::Cell 2" in report, report


def test_an_executed_notebook_holds_none_of_the_text(tmp_path):
    (tmp_path / "a.md").write_text("# Quokka\n\nThe keeper feeds the quokka. The quokka sleeps.")
    sources = [
        "import sbc_lab as lab; docs = lab.read_documents('a.md'); corpus = lab.Corpus(docs)",
        "lab.explore(lab.MemWalker().build(docs), question='Whom does the keeper feed?')",
        "lab.explore(lab.SBC(lab.Dictionary.from_corpus(corpus), corpus))",
        "import time; time.sleep(1)",  # for what the panels send unasked
    ]
    notebook = new_notebook(cells=list(map(new_code_cell, sources)))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert "sbc-panel" in str(notebook.metadata["widgets"])
    assert "quokka" not in nbformat.writes(notebook).lower()
