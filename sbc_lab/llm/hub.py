"""Loading from Hugging Face, by name or folder, quietly and with errors that name the cause."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sbc_lab.common.errors import InputError, brief, import_extra
from sbc_lab.common.storage import StrPath


def model_name(name: StrPath) -> str:
    if not isinstance(name, str | os.PathLike) or not os.fspath(name).strip():
        raise InputError(f"a model is a Hugging Face name or a folder, not {brief(name)}")
    given = os.path.expanduser(name)
    is_path = isinstance(name, os.PathLike) or os.path.isabs(given) or given.startswith(".")
    if is_path and not os.path.isdir(given):
        raise InputError(f"{given}: no such folder")
    return given


def load(kind: str, name: str, **options: object) -> Any:
    """`transformers.<kind>.from_pretrained(name)`. No code that comes with a model is run."""
    import_extra("torch", "llm")
    transformers = import_extra("transformers", "llm")
    with loading(name):
        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False, **options)


def check_task(name: str, task: str, wanted: str) -> None:
    """Refuse a model made for another task, to which the library would give an untrained head."""
    if not any(kind.endswith(task) for kind in load("AutoConfig", name).architectures or ()):
        raise InputError(f"{name} is not {wanted}")


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Whatever goes wrong within is reported as a fault of the model `name`."""
    with quiet():
        try:
            yield
        except Exception as error:  # the hub, the file formats and torch share no narrower class
            cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
            message = f"{name}: cannot be loaded as a Hugging Face model: {cause}"
            raise InputError(message) from error


def encodable(text: str) -> str:
    """`text` without lone surrogates, which tokenizers refuse."""
    return text.encode(errors="replace").decode()


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back the library's advice to model authors, and its bars if ours are off."""
    logging = import_extra("transformers.utils.logging", "llm")
    level = logging.get_verbosity()
    hide_bars = os.environ.get("SBC_LAB_PROGRESS") == "0" and logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if hide_bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if hide_bars:
            logging.enable_progress_bar()


def best_device() -> str:
    torch = import_extra("torch", "llm")
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def stated_window(config: Any, tokenizer: Any) -> int | None:
    """The smallest limit that the model or its tokenizer states."""
    config = config.get_text_config() if not config.is_encoder_decoder else config
    limits = [getattr(config, key, None) for key in ("max_position_embeddings", "n_positions")]
    limits.append(tokenizer.model_max_length)  # a huge number where it is unknown
    return min((n for n in limits if isinstance(n, int) and 0 < n < 10**8), default=None)
