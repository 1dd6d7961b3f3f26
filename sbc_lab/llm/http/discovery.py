"""Asking a server for its window, tokenizer and model, which each kind states in its own place.

llama.cpp tells its window at /props, and vLLM at /tokenize. Ollama tells it at /api/ps and LM
Studio at /api/v1/models, both only once a request has loaded the model. Others may tell it at
/v1/models.
"""

import time
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlencode

from sbc_lab.common.errors import InputError, brief
from sbc_lab.llm.http.chat import positive
from sbc_lab.llm.http.connection import Connection

# What tells one model from another, in `/props` or in a list of models. Other fields may change
# while the model does not.
_IDENTIFYING = (
    *("model_path", "chat_template", "digest", "id", "root", "owned_by", "meta", "version"),
    *("revision", "canonical_slug", "quantization", "size_bytes"),
)
_DAY = 86_400  # seconds


@dataclass(frozen=True)
class ServerFacts:
    window: int | None = None
    tokenize_key: Literal["content", "prompt", None] = None  # under which /tokenize takes a text
    unloaded: bool = False  # the window will be stated once the model is in memory
    about: tuple[str, ...] = ("/models",)  # the addresses that say which model has the name


def discover(connection: Connection, name: str, wants_window: bool) -> ServerFacts:
    probe, root = connection.probe, connection.root

    def tokenize(key: str) -> dict[str, Any]:
        said = probe(f"{root}/tokenize", {"model": name, key: "a"})
        return said if isinstance(said.get("tokens"), list) else {}

    props = probe(props_url := f"{root}/props")
    router = props.get("role") == "router" or (bool(props) and not _n_ctx(props))
    if router or not props:
        props = probe(props_url := f"{props_url}?{urlencode({'model': name})}")
    if window := _n_ctx(props):  # llama.cpp
        about = props_url, "/models"
        return ServerFacts(window, "content" if tokenize("content") else None, about=about)
    if isinstance(loaded := probe(f"{root}/api/ps").get("models"), list):  # Ollama
        window = positive(_entry(loaded, name).get("context_length"))
        return ServerFacts(window, unloaded=window is None, about=(f"{root}/api/tags",))
    if isinstance(known := probe(f"{root}/api/v1/models").get("models"), list):  # LM Studio
        window = _loaded_window(known, name)
        return ServerFacts(window, unloaded=window is None, about=(f"{root}/api/v1/models",))
    listed = _entry(probe("/models").get("data"), name)
    window = positive(listed.get("max_model_len") or listed.get("context_length"))
    maybe_vllm = listed.get("max_model_len") or (wants_window and not window and not router)
    if maybe_vllm and (said := tokenize("prompt")):
        return ServerFacts(positive(said.get("max_model_len")) or window, "prompt")
    return ServerFacts(window, unloaded=router and not window)


def identify(connection: Connection, name: str, url: str) -> dict[str, Any]:
    """What one address says of the model that now has this name; {} if it says nothing."""
    said = connection.probe(url)
    if listed := _dicts(said.get("data") or said.get("models")):
        # A server of one model may answer to any name.
        said = _entry(listed, name) or (listed[0] if len(listed) == 1 else {})
    # Many servers give the present time as `created`, so only an old one tells of the model.
    dated = (positive(said.get("created")) or time.time()) < time.time() - _DAY
    return {key: said[key] for key in (*_IDENTIFYING, *["created"] * dated) if key in said}


def only_model(connection: Connection) -> str:
    """The name of a server's model, if it has just one."""
    names = [str(entry.get("id")) for entry in _dicts(connection.probe("/models").get("data"))]
    if len(names) != 1:
        has = f"has {brief(names, 300)}" if names else "lists no model; its address may lack /v1"
        raise InputError(f"name the model: {connection.base_url} {has}")
    return names[0]


def _n_ctx(props: dict[str, Any]) -> int | None:
    settings = props.get("default_generation_settings")
    return positive(settings.get("n_ctx")) if isinstance(settings, dict) else None


def _loaded_window(models: list[object], name: str) -> int | None:
    """LM Studio runs a model with the window it was loaded with, not its `max_context_length`."""
    running = [each for model in _dicts(models) for each in _dicts(model.get("loaded_instances"))]
    own = _dicts(_entry(models, name).get("loaded_instances"))
    config = (_entry(running, name) or next(iter(own), {})).get("config")
    return positive(config.get("context_length")) if isinstance(config, dict) else None


def _entry(models: object, name: str) -> dict[str, Any]:
    names = (name.lower(), f"{name}:latest".lower())
    for entry in _dicts(models):
        if any(str(entry.get(key)).lower() in names for key in ("id", "name", "model", "key")):
            return entry
    return {}


def _dicts(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
