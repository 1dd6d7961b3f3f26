import time

import pytest

import sbc_lab as lab
from sbc_lab.llm.cached_model import CachedModel
from tests.llm.fakes import Scripted, chat


def ask(model, cache, prompt="Hello", tokens=5):
    return CachedModel(model, cache).complete(prompt, tokens).text


def test_a_reply_is_kept_by_model_settings_and_prompt(tmp_path):
    assert ask(Scripted("one"), tmp_path) == ask(Scripted(), tmp_path) == "one"
    warm = Scripted("two")
    warm.temperature = 0.7
    assert ask(warm, tmp_path) == "two"
    assert ask(Scripted("three", name="other"), tmp_path) == "three"
    assert ask(Scripted("four"), tmp_path, prompt="Goodbye") == "four"
    assert ask(Scripted("five"), tmp_path, tokens=6) == "five"
    assert ask(Scripted("six"), False) == "six"


def test_true_means_the_users_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SBC_LAB_CACHE", str(tmp_path))
    assert ask(Scripted("one"), True) == ask(Scripted(), tmp_path)


def test_an_empty_reply_is_not_kept(tmp_path):
    assert [ask(Scripted(reply), tmp_path) for reply in ("", "one")] == ["", "one"]


@pytest.mark.parametrize("change", [("one", "own"), ("}", ""), ('"version": 1', '"version": 2')])
def test_a_damaged_or_newer_entry_is_a_miss(tmp_path, change):
    ask(Scripted("one"), tmp_path)
    (path,) = tmp_path.rglob("*.json")
    path.write_text(path.read_text().replace(*change))
    assert ask(Scripted("two"), tmp_path) == "two"


def test_replies_are_private(tmp_path):
    (tmp_path / "replies").mkdir(0o755)
    ask(Scripted("one"), tmp_path)
    paths = tmp_path / "replies", *tmp_path.rglob("*.json")
    assert [path.stat().st_mode & 0o777 for path in paths] == [0o700, 0o600]


def test_a_cache_that_cannot_be_written_loses_no_reply(tmp_path):
    (tmp_path / "replies").write_text("in the way")
    with pytest.warns(lab.LabWarning, match="not being cached"):
        assert ask(Scripted("one"), tmp_path) == "one"
    with pytest.raises(lab.InputError, match="must be a folder"):
        ask(Scripted(), tmp_path / "replies")


WINDOW = {"default_generation_settings": {"n_ctx": 2000}}
TOLD = {
    "llama.cpp": lambda which: {"/props": WINDOW | {"model_path": f"{which}.gguf"}},
    "llama.cpp, one path": lambda which: {
        "/props": WINDOW | {"model_path": "a.gguf"},
        "/v1/models": {"data": [{"id": "a.gguf", "meta": {"size": which}}]},
    },
    "Ollama": lambda which: {
        "/api/ps": {"models": []},
        "/api/tags": {"models": [{"name": "tiny:latest", "digest": str(which)}]},
    },
    "vLLM": lambda which: {
        "/v1/models": {"data": [{"id": "tiny", "root": which, "created": time.time_ns()}]}
    },
    "hosted": lambda which: {"/v1/models": {"data": [{"id": "tiny", "created": which}]}},
}


@pytest.mark.parametrize("kind", TOLD)
def test_another_model_behind_the_same_name_is_asked_anew(server, tmp_path, kind):
    def served():
        return lab.ServerModel("tiny", base_url=server.url, window=2000)

    kept = served()
    for which, says, expected in [(1, "a", "a"), (1, "b", "a"), (2, "c", "c"), (1, "d", "a")]:
        server.routes = {path: (200, body) for path, body in TOLD[kind](which).items()}
        server.otherwise = chat(says)
        assert ask(kept, tmp_path) == ask(served(), tmp_path) == expected
    server.routes = {}
    assert ask(kept, tmp_path) == "a"


CELL = """
GREETING = "Hello"

def shout(text):
    return text.upper()

class Mine:
    name, window, ending = "mine", 100, "!"

    def __init__(self, person):
        self.person, self.calls, self.prompts = person, 0, []

    def count_tokens(self, text):
        return 1

    def complete(self, prompt, *, max_tokens):
        self.calls += 1
        self.prompts.append(prompt)
        return shout(f"{GREETING}, {self.person}{self.ending}")

model = Mine("Ann")
"""


def run_cell(source):
    exec(source, names := {"__name__": "__main__"})
    return names["model"]


@pytest.mark.parametrize(
    "edit",
    [("}, {", "} to {"), ("upper", "lower"), ("Hello", "Bye"), ('"!"', '"?"'), ("Ann", "Bo")],
)
def test_ones_own_model_is_asked_anew_after_an_edit(tmp_path, edit):
    assert ask(run_cell(CELL), tmp_path) == "HELLO, ANN!"
    edited = run_cell(CELL.replace(*edit))
    assert ask(edited, tmp_path) == edited.complete("", max_tokens=5) != "HELLO, ANN!"


def test_comments_and_a_models_own_records_are_no_edit(tmp_path):
    first, again = run_cell(CELL), run_cell(f"# A note\n{CELL}")
    for model in (first, first, again):
        ask(model, tmp_path)
    assert (first.calls, again.calls) == (1, 0)
