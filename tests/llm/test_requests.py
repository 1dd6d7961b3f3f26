"""Crowds, refusals, failures and deadlines, against imitations of what servers do."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import sbc_lab as lab
from sbc_lab.llm.http.transport import is_local
from tests.llm.fakes import ChatServer, chat
from tests.llm.test_server import KEY, TEXT, model

FLAGGED = {"code": 403, "message": "No.", "metadata": {"reasons": ["x"], "flagged_input": "Crate"}}


def prompt_of(body):
    return body["messages"][0]["content"]


def build(served, text=TEXT):
    return lab.MemWalker(lab.LLMReader(served)).build(text, segment_tokens=30)


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the openai client asks for, which then take no time."""
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr("anyio.sleep", sleep)
    return waits


@pytest.mark.parametrize("status", [400, 500])
def test_a_server_that_fails_under_a_crowd_gets_fewer_at_once(server, status):
    running, failed, together = [], [], threading.Barrier(4)

    def one_at_a_time(body):
        running.append(body)
        if len(server.chats) <= 4:
            together.wait(10)
        time.sleep(0.02)
        crowded = len(running) > 1
        running.remove(body)
        failed.append(crowded)
        return (status, {"error": "Oops."}) if crowded else chat()

    server.otherwise = one_at_a_time
    tree = build(model(server, retries=0))
    assert set(tree.frame.query("leaf")["summary"]) == {"Fine."}
    assert 0 < sum(failed) < 8 and all("temperature" in body for body in server.chats)


def test_llama_cpps_router_states_the_window_of_one_model(server):
    server.routes["/props"] = 200, {"role": "router", "default_generation_settings": {"n_ctx": 0}}
    server.routes["/props?model=tiny"] = 200, {"default_generation_settings": {"n_ctx": 3072}}
    assert model(server, window=None).window == 3072


def test_lm_studio_states_the_window_of_the_loaded_instance(server):
    def models(_):
        loaded = [{"id": "tiny", "config": {"context_length": 4096}}] * len(server.chats)
        entry = {"key": "tiny", "max_context_length": 131072, "loaded_instances": loaded}
        return 200, {"models": [entry]}

    server.routes["/props"] = server.routes["/api/ps"] = 200, {"error": "Unexpected endpoint"}
    server.routes["/api/v1/models"] = models
    assert model(server, window=None).window == 4096


def test_the_probes_own_refusal_is_not_the_error(server):
    def hosted(body):
        return (400, {"error": "Output limit reached"}) if body["max_tokens"] < 16 else chat()

    server.otherwise = hosted
    with pytest.raises(lab.InputError, match="give it as window="):
        model(server, window=None).complete("Hello")


@pytest.mark.parametrize("said", ["`temperature` is deprecated for this model.", "Nein."])
def test_a_refused_temperature_is_dropped_whatever_the_words(server, said):
    server.otherwise = lambda body: (400, {"error": said}) if "temperature" in body else chat()
    served = model(server, temperature=0.5, top_p=0.9)
    with pytest.warns(lab.LabWarning, match="takes no temperature"):
        served.complete("Hello")
    server.chats = []
    assert served.complete("Again") == "Fine."
    assert [set(body) for body in server.chats] == [{"model", "messages", "max_tokens", "top_p"}]


def test_of_temperature_and_top_p_together_the_temperature_stays(server):
    both = 400, {"error": "`temperature` and `top_p` cannot both be specified"}
    server.otherwise = lambda body: both if {"temperature", "top_p"} <= set(body) else chat()
    with pytest.warns(lab.LabWarning, match="takes no top_p"):
        model(server, temperature=0.5, top_p=0.9).complete("Hello")
    assert server.chats[-1]["temperature"] == 0.5


def test_a_refusal_for_another_cause_drops_nothing(server):
    server.replies = [(400, {"error": "The first cause."}), *[(400, {"error": "Later."})] * 2]
    served = model(server)
    with pytest.raises(lab.LabError, match="The first cause"):
        served.complete("Hello")
    served.complete("Hello")
    assert {"temperature", "max_tokens"} <= set(server.chats[-1])


def test_extra_fields_are_sent_and_tell_replies_apart(server):
    for extra in (None, {"reasoning_effort": "low", "temperature": None}):
        build(model(server, extra=extra), "One crate.")
    first, second = server.chats
    assert set(first) ^ set(second) == {"reasoning_effort", "temperature"}


@pytest.mark.parametrize("extra", ["low", {1: 2}, {"stream": True}, {"a": {1, 2}}])
def test_what_is_no_extra(server, extra):
    with pytest.raises(lab.InputError, match="extra"):
        model(server, extra=extra)


@pytest.mark.parametrize(
    "failure", [(200, {"error": {"code": 502, "message": "Down"}}), chat("Half", finish="error")]
)
def test_a_failure_with_status_200_is_tried_again(server, waits, failure):
    server.replies = [failure]
    assert model(server).complete("Hello") == "Fine."
    server.otherwise = failure
    with pytest.raises(lab.LabError, match=r"an error came.*after 4 tries"):
        model(server).complete("Hello")


@pytest.mark.parametrize(
    "refusal",
    [
        (403, {"error": FLAGGED}),
        (200, {"error": FLAGGED}),
        (403, {"error": "Forbidden"}),
        (400, {"error": {"code": "content_filter"}}),
        (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
    ],
)
def test_a_filtered_leaf_is_named_and_the_build_goes_on(server, refusal):
    server.otherwise = lambda body: refusal if "Crate 0 " in prompt_of(body) else chat()
    with pytest.warns(lab.LabWarning, match=r"leaf 0 .*content filter"):
        tree = build(model(server, api_key=KEY, parallel=1), TEXT.replace("from", "\n\nin " * 3))
    assert "Fine." in set(tree.frame["summary"])


def test_a_403_for_any_prompt_is_the_keys_fault(server):
    server.otherwise = 403, {"error": "Forbidden"}
    with pytest.raises(lab.InputError, match="refused the key"):
        model(server, api_key=KEY).complete("Hello")


def test_a_rate_limit_is_waited_out_for_a_minute_or_as_the_server_asks(server, waits):
    server.retry_after, server.replies = {}, [(429, {"error": "Slow down"})] * 3
    assert model(server).complete("Hello") == "Fine." and sum(waits) > 60
    server.retry_after, server.replies = {"Retry-After": "7"}, [(429, {})]
    assert model(server).complete("Hello") == "Fine." and waits[-1] == 7
    server.retry_after, server.replies = {"Retry-After": "86400"}, [(429, {})]
    with pytest.raises(lab.LabError, match="status 429, after 1 try"):
        model(server).complete("Hello")


def test_a_quota_that_is_used_up_is_not_tried_again(server):
    server.otherwise = 429, {"error": {"code": "insufficient_quota", "message": "Pay."}}
    with pytest.raises(lab.LabError, match="used up its quota"):
        model(server).complete("Hello")
    assert len(server.chats) == 1


@pytest.fixture
def other():
    yield (other := ChatServer())
    other.close()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_is_reached_without_the_proxy(server, other, monkeypatch, host):
    for name in ("http_proxy", "all_proxy", "no_proxy"):
        for spelling in (name, name.upper()):
            monkeypatch.setenv(spelling, "" if name == "no_proxy" else other.url[:-3])
    served = model(server, base_url=server.url.replace("127.0.0.1", host), api_key=KEY)
    assert served.complete("Hello") == "Fine." and other.headers == []


def test_which_hosts_are_this_machine():
    assert all(map(is_local, ["127.8.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "a.localhost."]))
    assert not any(map(is_local, ["192.0.2.1", "localhost.example", "127.0.0.1.example"]))


def test_a_redirect_is_followed_only_on_the_same_server(server, other):
    def redirect(to):
        return 307, lambda out: out.write(f"HTTP/1.0 307 Go\r\nLocation: {to}\r\n\r\n".encode())

    server.routes["/moved"], server.replies = chat("Here."), [redirect("/moved")]
    assert model(server).complete("Hello") == "Here."
    server.otherwise = server.routes["/props"] = redirect(f"{other.url}/chat/completions")
    with pytest.raises(lab.InputError, match=f"redirects to {other.url}"):
        model(server, api_key=KEY).complete("Hello")
    assert other.headers == []


def trickle(hung_up):
    def write(socket):
        try:
            socket.write(b"HTTP/1.0 200 OK\r\n\r\n")
            for _ in range(3000):
                socket.write(b" ")
                time.sleep(0.01)
        except OSError:
            hung_up.release()

    return 200, write


def test_the_timeout_is_a_deadline_for_a_server_that_trickles(server):
    served = model(server, timeout=1, retries=0)
    server.otherwise = trickle(threading.Semaphore(0))
    with pytest.raises(lab.LabError, match="no reply within timeout=1 s"):
        served.complete("Hello")


@pytest.mark.parametrize("sent", [b"", b'HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\n{"cho'])
def test_a_dropped_reply_is_called_that(server, sent):
    server.otherwise = 200, lambda socket: socket.write(sent)
    with pytest.raises(lab.LabError, match="dropped the connection"):
        model(server, retries=0).complete("Hello")


@pytest.fixture
def interruptible():
    """A process that a shell starts in the background ignores Ctrl-C, and the tests may be one."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_an_interrupt_ends_the_requests_of_a_build_and_none_follows(server, interruptible):
    hung_up, before = threading.Semaphore(0), set(threading.enumerate())
    main = threading.get_ident()
    together = threading.Barrier(4, action=lambda: signal.pthread_kill(main, signal.SIGINT))

    def slow(body):
        first = together.wait(30) == 0
        return (503, {"error": "Busy"}) if first else trickle(hung_up)

    server.otherwise, server.retry_after = slow, {"Retry-After": "100"}
    with pytest.raises(KeyboardInterrupt):
        build(model(server))
    assert all(hung_up.acquire(timeout=20) for _ in range(3))
    for thread in set(threading.enumerate()) - before:
        if not thread.daemon:
            thread.join(20)
            assert not thread.is_alive()
    assert len(server.chats) == 4


def test_a_model_serves_many_threads(server):
    server.otherwise = lambda body: chat(prompt_of(body))
    prompts = list(map(str, range(20)))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(model(server).complete, prompts)) == prompts


def test_counting_costs_a_few_requests_a_leaf_and_leaves_still_fit(server):
    counted = []

    def tokenize(body):
        counted.append(body)
        return 200, {"tokens": [0] * len(body["content"].split())}

    server.routes["/props"] = 200, {"default_generation_settings": {"n_ctx": 2000}}
    server.routes["/tokenize"] = tokenize
    text = " ".join(f"Crate {number} holds apples from the orchard." for number in range(600))
    tree = lab.MemWalker(lab.LLMReader(model(server))).build(text, segment_tokens=300)
    sizes = [len(tree.leaf_text(leaf).split()) for leaf in range(len(tree.leaves))]
    assert min(sizes[:-1]) > 240 and max(sizes) <= 300
    assert len(counted) < 4 * len(sizes)


SCHEMA = {"type": "object", "properties": {"action": {"type": "string"}}}


@pytest.mark.parametrize(
    "under_schema",
    [
        (403, {"error": {"message": "Not on this plan."}}),
        (200, {"error": {"message": "The provider failed."}}),
        chat("{}"),
        chat("{" + "\n " * 200, finish="length"),
    ],
)
def test_a_schema_that_spoils_the_reply_is_left_out(server, under_schema):
    server.otherwise = lambda body: under_schema if "response_format" in body else chat("Action: 2")
    served = model(server, retries=0)
    assert served.reply("Which?", 50, SCHEMA).text == "Action: 2"
    sent = len(server.chats)
    assert served.reply("And now?", 50, SCHEMA).text == "Action: 2"
    assert len(server.chats) == sent + 1


def test_white_space_after_a_whole_answer_is_not_taken_for_thinking(server):
    server.otherwise = chat('{"action": "2"' + " " * 400, finish="length", prompt_tokens=3)
    reply = model(server).reply("Which?", 50, SCHEMA)
    assert (reply.text, reply.cut, len(server.chats)) == ('{"action": "2"', False, 1)


@pytest.mark.parametrize(
    "starved",
    [
        chat("The", finish="MAX_TOKENS"),
        chat("The", finish="model_length"),
        (200, {"choices": [{"finish_reason": "length"}]}),
    ],
)
def test_a_cut_reply_is_known_in_any_dress(server, starved):
    server.otherwise = lambda body: starved if body["max_tokens"] <= 50 else chat("The end.")
    assert model(server).complete("Go on.", max_tokens=50) == "The end."


@pytest.mark.parametrize("status", [200, 500])
def test_the_probe_keeps_its_own_failure_to_itself(server, status):
    server.otherwise = lambda body: (status, {"error": "No."}) if body["max_tokens"] < 9 else chat()
    with pytest.raises(lab.InputError, match="does not state the window"):
        _ = lab.ServerModel("tiny", base_url=server.url, retries=0).window


@pytest.mark.parametrize("sent", [b'{"choices": [{"mess', b"\n \n"])
def test_a_dropped_reply_of_no_stated_length_is_tried_again(server, waits, sent):
    server.replies = [(200, lambda out: out.write(b"HTTP/1.0 200 OK\r\n\r\n" + sent))]
    assert model(server).complete("Hello") == "Fine."


def test_a_router_that_refuses_a_bare_props_is_asked_by_name(server):
    server.routes["/props?model=tiny"] = 200, {"default_generation_settings": {"n_ctx": 3000}}
    assert lab.ServerModel("tiny", base_url=server.url).window == 3000
