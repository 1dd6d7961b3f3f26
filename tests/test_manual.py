"""The README and the manual: examples run and give the output shown, and links lead somewhere.

A page's examples run in order, as a notebook's cells do, in a folder that has a copy of `data/`.

- A `python` block runs. `python llm` runs with the language-model tests; `python no-run` is only
  compiled.
- An `output` block under it holds what it prints, then its last line's value. `...` stands for any
  text, and what `notebooks/nbval.cfg` hides is not compared.
- A `console` block is one `$ sbc-lab` command and its output.
- An image right under a block that ends in a plot is that plot.

To write a page's outputs and plots again: python -m tests.test_manual [--llm] PAGE...
"""

import argparse
import ast
import contextlib
import doctest
import io
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.axes import Axes
from nbval.plugin import get_sanitize_patterns

import sbc_lab as lab
from sbc_lab import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(
    r"""^```(?:python|(?P<console>console))\ ?(?P<mark>\S*)\n
    (?P<code>(?(console)[^\n]*\n|.*?^(?=```)))
    (?:(?(console)|```\n\n```output\n)(?P<output>.*?)^)?```\n
    (?:\n!\[[^]]*]\((?P<image>[^)]*)\))?""",
    re.M | re.S | re.X,
)
VARIES = get_sanitize_patterns((ROOT / "notebooks" / "nbval.cfg").read_text("utf-8"))


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page, *marks):
    found = list(EXAMPLE.finditer(page.read_text("utf-8")))
    assert {example["mark"] for example in found} <= {"", "llm", "no-run"}
    return [example for example in found if example["mark"] in marks]


def run(example, names):
    """What an example shows as text, and the value of its last line."""
    value, printed = None, io.BytesIO()
    stdout = io.TextIOWrapper(printed, "utf-8", write_through=True)
    with contextlib.redirect_stdout(stdout):
        if example["console"]:
            assert cli.main(shlex.split(example["code"].removeprefix("$ sbc-lab"))) == 0
        else:
            cell = ast.parse(example["code"])
            last = cell.body.pop().value if isinstance(cell.body[-1], ast.Expr) else None
            exec(compile(cell, "example", "exec"), names)
            if last:
                value = eval(compile(ast.Expression(last), "example", "eval"), names)
        if value is not None and example["output"] is not None:
            with pd.option_context("display.width", 200, "display.max_columns", None):
                print(repr(value))
    return printed.getvalue().decode(), value


def agrees(shown, output):
    for pattern, replacement in VARIES:
        shown, output = (re.sub(pattern, replacement, text) for text in (shown, output))
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, output, flags)


def results(page, marks):
    """Each example of a page with its output and value."""
    names, chosen = {"__name__": "manual"}, examples(page, *marks)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(ROOT / "data", "data")
        return [(example, *run(example, names)) for example in chosen]


RUNS = [pytest.param(page, [""], id=name_of(page)) for page in PAGES if examples(page, "")] + [
    pytest.param(page, ["", "llm"], id=f"{name_of(page)} with models", marks=pytest.mark.llm)
    for page in PAGES
    if examples(page, "llm")
]


@pytest.mark.parametrize(("page", "marks"), RUNS)
def test_examples_give_the_output_shown(page, marks):
    for example, output, _ in results(page, marks):
        assert agrees(example["output"] or "", output), f"{example[0]}\nnow gives\n{output}"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [("tea  2\nmilk 1\n", True), ("tea ...\n", True), ("tea 3\nmilk 1\n", False), ("", False)],
)
def test_what_counts_as_the_same_output(shown, expected):
    assert agrees(shown, "tea 2\nmilk 1\n") == expected


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_no_block_escapes_the_checks(page):
    text = page.read_text("utf-8")
    assert re.findall(r"^```(?:py|console|output).*", EXAMPLE.sub("", text), re.M) == []
    for example in examples(page, "no-run"):
        compile(example["code"], page.name, "exec")
        assert example["output"] is None


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_pages_that_the_code_and_notebooks_name_exist():
    patterns = ["sbc_lab/**/*.py", "benchmarks/*.py", "notebooks/*.ipynb"]
    text = "".join(file.read_text("utf-8") for pattern in patterns for file in ROOT.glob(pattern))
    assert set(re.findall(r"\bdocs/[\w/-]+\.md", text)) <= set(map(name_of, PAGES))


def test_every_page_and_public_name_is_listed():
    readme = PAGES[0].read_text("utf-8")
    names = (ROOT / "docs" / "reference" / "public-names.md").read_text("utf-8")
    assert [page for page in map(name_of, PAGES[1:]) if page not in readme] == []
    assert [name for name in lab.__all__ if f"`{name}`" not in names] == []


def refresh(page, marks):
    """Save a page's plots, and replace each output that no longer agrees."""
    text = page.read_text("utf-8")
    for example, output, value in reversed(results(page, marks)):
        if example["image"] and isinstance(value, Axes):
            value.figure.savefig(page.parent / example["image"], dpi=110)
        if example["output"] is not None and not agrees(example["output"], output):
            lines = "".join(f"{line.rstrip()}\n" for line in output.splitlines())
            text = text[: example.start("output")] + lines + text[example.end("output") :]
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=refresh.__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--llm", action="store_true", help="also run the examples with models")
    arguments = parser.parse_args()
    for page in arguments.pages:
        refresh(page, ["", "llm"] if arguments.llm else [""])
