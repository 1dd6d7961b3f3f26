import pickle
import threading
import traceback

import pytest

import sbc_lab as lab
from sbc_lab.llm.server import estimate_tokens
from tests.llm.fakes import chat

KEY = "sk-not-a-real-key"
TEXT = "\n\n".join(f"Crate {number} holds apples from the orchard." for number in range(12))


def model(server, **options):
    return lab.ServerModel("tiny", **{"base_url": server.url, "window": 2000} | options)


def test_a_request_has_a_temperature_and_a_budget(server):
    assert model(server).complete("Hello", max_tokens=9) == "Fine."
    assert server.chats == [
        {
            "model": "tiny",
            "messages": [{"role": "user", "content": "Hello"}],
            "max_tokens": 9,
            "temperature": 0.0,
        }
    ]


def test_nothing_is_sent_before_first_use(server):
    assert "tiny" in repr(lab.LLMReader(model(server, window=None)))
    assert server.headers == []


def test_llama_cpp_states_its_window_and_counts(server):
    server.routes["/props"] = 200, {"default_generation_settings": {"n_ctx": 4096}}
    server.routes["/tokenize"] = lambda body: (200, {"tokens": [0] * len(body["content"])})
    served = model(server, window=None)
    assert (served.window, served.count_tokens("seven.."), server.chats) == (4096, 7, [])


def test_vllm_states_its_window_and_counts(server):
    server.routes["/tokenize"] = lambda body: (
        200,
        {"tokens": [0] * len(body["prompt"]), "max_model_len": 8192},
    )
    served = model(server, window=None)
    assert (served.window, served.count_tokens("abc")) == (8192, 3)


def test_ollama_states_its_window_once_the_model_is_loaded(server):
    other = {"name": "big:latest", "context_length": 99}
    ours = {"name": "tiny:latest", "context_length": 4096}
    server.routes["/api/ps"] = lambda _: (200, {"models": [other, *[ours] * len(server.chats)]})
    assert model(server, window=None).window == 4096
    with pytest.raises(lab.InputError, match="window=9000 is more than the 4,096"):
        model(server, window=9000).complete("Hello")


def test_a_silent_server_sends_the_user_to_window(server):
    with pytest.raises(lab.InputError, match="give it as window="):
        model(server, window=None).complete("Hello")


@pytest.mark.parametrize("status", [429, 500, 503])
def test_busy_servers_are_retried_a_bounded_number_of_times(server, status):
    server.replies = [(status, {"error": "busy"})] * 2
    assert model(server).complete("Hello") == "Fine."
    server.otherwise, server.chats = (status, {"error": "busy"}), []
    with pytest.raises(lab.LabError, match=f"status {status}, after 3 tries"):
        model(server, retries=2).complete("Hello")
    assert len(server.chats) == 3


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {"error": "no"}), "wants a key"),
        ((404, {"error": {"message": "model 'tiny' not found"}}), "has no model 'tiny'"),
        ((404, "404 page not found"), "no chat API here"),
        ((400, {"error": {"message": "too long", "n_ctx": 512}}), "smaller window="),
        ((500, {"error": "the request exceeds the available context size"}), "smaller window="),
        ((200, "<html>Welcome</html>"), "not JSON"),
        ((200, {"error": "out of memory"}), "not a chat reply.*out of memory"),
        ((200, {"choices": []}), "not a chat reply"),
        ((422, {"detail": "odd field"}), "status 422.*odd field"),
    ],
)
def test_each_fault_is_named(server, reply, message):
    server.otherwise = reply
    with pytest.raises(lab.LabError, match=message):
        model(server, retries=0).complete("Hello")


def test_a_wrong_key_is_named_even_while_the_window_is_sought(server):
    server.otherwise = 401, {"error": "no"}
    with pytest.raises(lab.InputError, match="refused the key"):
        model(server, window=None, api_key=KEY).complete("Hello")


def test_a_server_that_has_stopped(server):
    server.close()
    with pytest.raises(lab.LabError, match="cannot connect"):
        model(server, retries=0).complete("Hello")


def test_a_time_out(server):
    release = threading.Event()
    server.otherwise = lambda _: release.wait(5) and chat()
    with pytest.raises(lab.LabError, match=r"no reply within timeout=0\.05 s"):
        model(server, timeout=0.05, retries=0).complete("Hello")
    release.set()


@pytest.mark.parametrize("url", ["localhost:80/v1", "", None, "ftp://127.0.0.1", "http://:x"])
def test_what_is_no_address(url):
    with pytest.raises(lab.InputError, match="base_url must be an address"):
        lab.ServerModel("tiny", base_url=url)


def test_a_password_in_the_address_is_refused_and_not_repeated():
    with pytest.raises(lab.InputError, match="api_key=") as caught:
        lab.ServerModel("tiny", base_url=f"http://me:{KEY}@127.0.0.1/v1")
    assert KEY not in str(caught.value)


def test_the_openai_account_goes_to_no_other_address(server, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    model(server).complete("Hello")
    assert server.headers and KEY not in str(server.headers)


def test_the_key_is_sent_and_shows_nowhere(server, tmp_path):
    server.otherwise = chat(f"Action: ANSWER\nAnswer: {KEY}")
    served = model(server, api_key=KEY)
    walker = lab.MemWalker(lab.LLMReader(served, cache=tmp_path))
    tree = walker.build("One crate.")
    tree.save(tmp_path / "tree.json")
    walk = walker.ask(tree, "Which crate?")
    server.otherwise = 400, {"error": f"bad request from {KEY}"}
    with pytest.raises(lab.LabError) as caught:
        served.complete("Hello")
    shown = [repr(served), repr(vars(served)), walk.steps.to_json()]
    shown += traceback.format_exception(caught.value)
    shown += [path.read_text() for path in tmp_path.rglob("*.json")]
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in "".join(shown)


@pytest.mark.parametrize(
    "reply",
    [
        chat("Answer: pears", reasoning_content="Hmm."),
        chat("Answer: pears", reasoning="Hmm."),
        chat("<think>Hmm.</think>\nAnswer: pears"),
        chat("Hmm.</think>Answer: pears"),
        chat([{"type": "text", "text": "Answer: pears"}], reasoning="Hmm."),
    ],
)
def test_thinking_is_kept_apart_from_the_answer(server, reply):
    server.otherwise = reply
    walker = lab.MemWalker(lab.LLMReader(model(server)), summarizer=lab.LexicalReader())
    walk = walker.ask(walker.build("It holds pears."), "What does it hold?")
    assert (walk.answer, walk.steps["reasoning"][0]) == ("pears", "Hmm.")


def test_thinking_that_takes_the_whole_reply_gets_more_room_then_fails(server):
    server.replies = [chat(None, finish="length", reasoning="Hmm")]
    assert model(server).complete("Hello", max_tokens=10) == "Fine."
    assert server.chats[1]["max_tokens"] > 1000
    server.otherwise = chat("<think>Hmm", finish="length")
    with pytest.raises(lab.LabError, match=r"all 500 tokens.*larger reply_tokens="):
        model(server, reply_tokens=500).complete("Hello")


def test_half_an_answer_is_not_taken_for_one(server):
    server.replies = [chat("Action: ANSWER\nAnswer: pe", finish="length"), chat("Answer: pears")]
    walker = lab.MemWalker(lab.LLMReader(model(server)), summarizer=lab.LexicalReader())
    walk = walker.ask(walker.build("It holds pears."), "What does it hold?")
    assert (walk.answer, list(walk.steps["action"])) == ("pears", ["unreadable", "answer"])


def test_a_hosted_model_that_takes_other_parameters(server):
    def hosted(body):
        if "max_tokens" in body:
            return 400, {"error": "'max_tokens' is not supported: use 'max_completion_tokens'"}
        return (
            (400, {"error": "Unsupported value: 'temperature'"})
            if "temperature" in body
            else chat()
        )

    server.otherwise = hosted
    with pytest.warns(lab.LabWarning, match="takes no temperature"):
        assert model(server).complete("Hello", max_tokens=7) == "Fine."
    assert server.chats[-1]["max_completion_tokens"] == 7


def test_a_prompt_cut_in_silence_is_an_error(server):
    server.otherwise = chat(prompt_tokens=512)
    with pytest.raises(lab.LabError, match="cut it: pass window=512"):
        model(server).complete("word " * 1000)


@pytest.mark.parametrize("per_character", [0.6, 1])
def test_a_cut_is_noticed_in_a_script_without_spaces(server, per_character):
    def ollama(body):
        return chat(
            prompt_tokens=min(512, int(per_character * len(body["messages"][0]["content"])))
        )

    server.otherwise, served = ollama, model(server, window=4000)
    assert served.complete("我们去了河边。" * 70) == "Fine."
    with pytest.raises(lab.LabError, match="cut it: pass window=512"):
        served.complete("我们去了河边。" * 130)


def test_a_low_estimate_is_raised(server):
    served, prompt = model(server), "word " * 300
    server.otherwise = chat(prompt_tokens=600)
    with pytest.warns(lab.LabWarning, match="counted 600 tokens"):
        served.complete(prompt)
    assert served.count_tokens(prompt) >= 600
    server.otherwise = chat(prompt_tokens=1990)
    with pytest.raises(lab.LabError, match="passes its window"):
        served.complete(prompt * 2)


def test_estimates_allow_for_digits_and_other_scripts():
    assert [estimate_tokens(text) for text in ("the cat", "1999", "日本語")] == [2, 4, 6]


def test_a_prompt_beyond_the_window_is_never_sent(server):
    with pytest.raises(lab.InputError, match="do not fit the 2,000-token window"):
        model(server).complete("word " * 2000)
    assert server.chats == []


def test_a_build_runs_side_by_side_within_its_bound(server):
    together, lock, running, peaks = threading.Barrier(3), threading.Lock(), set(), []

    def slow(body):
        with lock:
            running.add(id(body))
            peaks.append(len(running))
        together.wait(10)
        running.remove(id(body))
        return chat(body["messages"][0]["content"].split("Crate")[1].split()[0])

    server.otherwise = slow
    walker = lab.MemWalker(lab.LLMReader(model(server, parallel=3)))
    text = TEXT.replace("orchard", "orchard " + "far " * 90)
    tree = walker.build(text, segment_tokens=150, max_children=12)
    assert max(peaks) == 3
    assert list(tree.frame["summary"][:12]) == list(map(str, range(12)))


@pytest.mark.parametrize("reply", [(500, {"error": "down"}), chat(""), chat(None)])
def test_a_failed_call_is_never_an_empty_summary(server, reply):
    server.otherwise = reply
    with pytest.raises(lab.LabError, match=r"status 500|empty summary"):
        lab.MemWalker(lab.LLMReader(model(server, retries=0))).build(TEXT)


def test_a_model_can_be_sent_to_a_worker(server):
    served = model(server, api_key=KEY)
    served.complete("Hello")
    assert pickle.loads(pickle.dumps(served)).complete("Hello") == "Fine."
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"


def test_a_window_too_large_for_ollama_is_caught_once_the_model_has_loaded(server):
    ours = {"name": "tiny", "context_length": 1024}
    server.routes["/api/ps"] = lambda _: (200, {"models": [ours] * len(server.chats)})
    with pytest.raises(lab.InputError, match="window=2000 is more than the 1,024"):
        model(server).complete("Hello")


def test_a_reply_that_thinking_cut_short_is_not_kept(server):
    server.replies = [chat("<think>Hmm.</think>The", finish="length")]
    assert model(server).complete("Hello", max_tokens=10) == "Fine."


def test_a_filtered_reply_is_an_error(server):
    server.otherwise = chat(None, finish="content_filter")
    with pytest.raises(lab.LabError, match="content filter"):
        model(server).complete("Hello")


def test_headers_in_the_environment_go_to_no_other_address(server, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"authorization: Bearer {KEY}\nX-Team: {KEY}")
    model(server, api_key="mine").complete("Hello")
    assert server.headers[-1]["Authorization"] == "Bearer mine" and KEY not in str(server.headers)


@pytest.mark.parametrize("key", ["ab/cd/ef/12", "ab/12"])
def test_a_key_is_cleaned_from_errors_however_it_is_spelt(server, key):
    server.otherwise = 400, '{"error": "bad KEY"}'.replace("KEY", key.replace("/", "\\/"))
    with pytest.raises(lab.LabError, match=r"bad \[key\]"):
        model(server, api_key=key).complete("Hello")


def test_a_stand_in_key_leaves_replies_alone(server):
    server.otherwise = chat("Ask anything.")
    assert model(server, api_key="anything").complete("Hello") == "Ask anything."
