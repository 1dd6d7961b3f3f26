"""Against the real llama-server, which `make test-llm` installs."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import sbc_lab as lab
from tests.llm.test_real_models import CHAT, FACTS, TOWN

pytestmark = pytest.mark.llm


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "smol.gguf"
    converter = Path(__file__).parents[2] / "tools" / "to_gguf.py"
    subprocess.run([sys.executable, converter, CHAT, path], check=True)
    return path


@contextmanager
def serving(log, *arguments):
    program = shutil.which("llama-server")
    assert program, "run tools/need_llama.sh, or make test-llm"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--host", "127.0.0.1", "--port", str(port), "-t", "1", *arguments]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as run:
        try:
            for _ in range(600):
                assert run.poll() is None, log.read_text()
                with suppress(OSError):
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).close()
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            run.terminate()


def test_a_build_goes_on_when_four_slots_overflow_their_one_window(weights, tmp_path):
    with serving(log := tmp_path / "log", "-m", weights, "-c", "512") as url:
        model = lab.ServerModel("smol", base_url=url, reply_tokens=16)
        text = "\n\n".join(f"{n}. {' '.join(TOWN.text.split())}" for n in range(4))
        tree = lab.MemWalker(lab.LLMReader(model)).build(text, segment_tokens=200)
    assert len(tree.leaves) == 4 and all(tree.frame["summary"])
    assert "Context size has been exceeded" in log.read_text()


def test_a_small_model_behind_the_router_gives_valid_actions(weights, tmp_path):
    with serving(tmp_path / "log", "--models-dir", weights.parent, "-c", "768") as url:
        model = lab.ServerModel("smol", base_url=url)
        assert (model.window, model.count_tokens("a green door")) == (768, 3)
        reader = lab.LLMReader(model)
        walker = lab.MemWalker(
            reader, strategy="paper", summarizer=lab.LexicalReader(), max_steps=3
        )
        tree, question = walker.build(TOWN, segment_tokens=90), next(iter(FACTS))
        walks = [walker.ask(tree, question, options=o) for o in (None, ["1874", "1920"])]
    actions = [step.action for walk in walks for step in walk.trail]
    assert len(actions) >= 4 and "unreadable" not in actions


def test_a_model_is_known_again_after_a_restart_and_another_is_not(weights, tmp_path):
    (other := tmp_path / "other.gguf").symlink_to(weights)
    settings = []
    for file in (weights, weights, other):
        with serving(tmp_path / "log", "-m", file, "-c", "512") as url:
            told = lab.ServerModel("smol", base_url=url).settings()
        settings.append(told | {"server": None})  # each has a port of its own
    assert settings[0] == settings[1] != settings[2]
