"""The public surface of the package as plain data: what a program can rely on.

To hold on to a release, run this at its commit and keep the output beside the earlier ones:

    python -m tests.release.surface > tests/release/VERSION.json

Only names that the manual mentions are printed. Strike out any that merely share a word with it.
"""

import argparse
import contextlib
import inspect
import io
import json
import re
from importlib import import_module
from pathlib import Path

import pandas as pd

import sbc_lab as lab
from sbc_lab import cli

DATA = Path(__file__).parents[2] / "data"
CHAPTERS = "CHAPTER I. Tea\n\nWe drink tea.\n\nCHAPTER II. Toast\n\nWe eat toast."
SPECIAL = {"__call__", "__contains__", "__getitem__", "__iter__", "__len__"}


def examples():
    """One object of each kind that a program can get hold of."""
    corpus = lab.Corpus("We drink tea. We drink tea. They drink milk. We eat toast.")
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus, dims=3), corpus, k=2)
    matches = []
    sbc.predict("we drink", rule=lambda m: matches.append(m) or [0.0] * len(m.dictionary))
    walker = lab.MemWalker()
    tree = walker.build(DATA / "harbour")
    walk = walker.ask(tree, "Who mended the bell?")
    questions = lab.read_questions(DATA / "address-questions.jsonl")
    return {
        "document": tree.documents[0],
        "section": lab.Document("tea", CHAPTERS).sections[0],
        "tokenizer": lab.Tokenizer(),
        "corpus": corpus,
        "dictionary": sbc.dictionary,
        "plane": sbc.dictionary.to_plane(),
        "sbc": sbc,
        "match": matches[0],
        "prediction": sbc.predict("we drink"),
        "blend prediction": sbc.predict("we drink", rule="blend"),
        "predict_many": sbc.predict_many(["we drink"]),
        "find": corpus.find("we *"),
        "find similar": corpus.find("we drink", similar=sbc.dictionary),
        "search": corpus.search(all_of=["tea"]),
        "ngrams": corpus.ngrams(2),
        "repeats": corpus.repeats(min_words=3),
        "trace": corpus.trace("We drink tea. We drink tea."),
        "nearest": sbc.dictionary.nearest("tea"),
        "scored": sbc.score("We drink milk.", rule="kneser_ney"),
        "generation": sbc.generate("we", length=3),
        "evaluation": sbc.evaluate("They eat tea, and we drink toast."),
        "predictor comparison": lab.compare_predictors({"tea": sbc}, "They eat tea."),
        "problem": lab.read_problem(DATA / "tea.in"),
        "walker": walker,
        "tree": tree,
        "walk": walk,
        "passage": walk.passages[0],
        "answer table": walker.ask_many(tree, ["Who mended the bell?"]),
        "summary": walker.summarize(tree),
        "questions": questions,
        "question": questions[0],
        "reading comparison": lab.compare_reading(
            questions[:2], lab.LexicalReader(), methods=["guided", "bm25"]
        ),
        "sbc panel": lab.explore(sbc),
        "tree panel": lab.explore(tree, question="Who mended the bell?"),
    }


def attributes(thing):
    """The names that the package gives an object, without those of its library base classes."""
    names = set(getattr(thing, "__dict__", ()))
    for kind in type(thing).__mro__:
        if kind.__module__.startswith("sbc_lab"):
            names |= set(vars(kind))
    if hasattr(thing, "model_id"):  # a widget, whose own fields are the library's business
        names -= set(dir(import_module("ipywidgets").VBox())) - {"close"}
    return sorted(name for name in names if name in SPECIAL or not name.startswith("_"))


def parameters(function):
    """Each parameter as it is written, with a star before those that are keyword-only."""
    return [
        "*" * (p.kind is p.KEYWORD_ONLY) + str(p.replace(annotation=p.empty))
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]


def flags(command):
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"sbc_lab.cli.{command}").configure(parser)
    return [name for action in parser._actions for name in action.option_strings or [action.dest]]


def json_keys(*argv):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert cli.main([*argv, "--text", str(DATA / "harbour"), "--json"]) == 0
    record = json.loads(printed.getvalue())
    if isinstance(record, list):  # a table, row by row
        record = record[0]
    rows = {key: value[0] for key, value in record.items() if isinstance(value, list) and value}
    inner = [f"{key}.{name}" for key, row in rows.items() if isinstance(row, dict) for name in row]
    return [*record, *inner]


def documented(name):
    """Objects also have attributes for the package's own use, which the manual omits."""
    manual = "".join(page.read_text("utf-8") for page in DATA.parent.glob("docs/**/*.md"))
    return bool(re.search(rf"(`|\.|def ){name}[`(]", manual))


def surface():
    names = {"sbc_lab": sorted(lab.__all__), "plot": sorted(lab.plot.__all__)}
    names["datasets"] = ["state_of_the_union"]
    functions = {name: getattr(lab, name) for name in lab.__all__}
    functions |= {f"plot.{name}": getattr(lab.plot, name) for name in lab.plot.__all__}
    functions["datasets.state_of_the_union"] = lab.datasets.state_of_the_union
    for kind in ("LocalModel", "ServerModel", "LanguageModel", "LLMReader", "LexicalReader"):
        members = inspect.getmembers(getattr(lab, kind), inspect.isfunction)
        functions |= {f"{kind}.{n}": f for n, f in members if n[0] != "_" and documented(n)}
    del functions["LanguageModel"]  # a protocol, which is never called
    columns = {}
    for label, thing in examples().items():
        if isinstance(thing, pd.DataFrame):
            columns[label] = list(thing.columns)
            continue
        names[label] = attributes(thing)
        for name in names[label]:
            with contextlib.suppress(lab.LabError):  # such as `reachable`, beyond a plane
                value = getattr(thing, name)
                if isinstance(value, pd.DataFrame):
                    columns[f"{label}.{name}"] = list(value.columns)
                elif inspect.ismethod(value) and name not in SPECIAL:
                    functions[f"{label}.{name}"] = value
    return {
        "names": names,
        "parameters": {
            name: parameters(function)
            for name, function in functions.items()
            if callable(function) and not name.endswith(("Error", "Warning"))
        },
        "columns": columns,
        "flags": {command: flags(command) for command in cli.COMMANDS},
        "json": {
            "predict": json_keys("predict", "of the"),
            "ask": json_keys("ask", "Who mended the bell?"),
            "find": json_keys("find", "the *"),
            "trace": json_keys("trace", str(DATA / "harbour")),
        },
    }


def promised(everything):
    """The part of a surface that a release is held to."""

    def listed(path):
        name = path.rpartition(".")[2]
        return name in SPECIAL or name == path or documented(name)

    names = {
        label: [name for name in found if listed(f"{label}.{name}")]
        for label, found in everything["names"].items()
    }
    return everything | {
        "names": names,
        **{
            part: {path: value for path, value in everything[part].items() if listed(path)}
            for part in ("parameters", "columns")
        },
    }


if __name__ == "__main__":
    parts = (
        f' "{part}": {{\n'
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        + "\n }"
        for part, entries in promised(surface()).items()
    )
    print("{\n" + ",\n".join(parts) + "\n}")
