"""One file of a model, from its folder or from Hugging Face, with no need of transformers."""

import os
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from sbc_lab.common.errors import InputError

_PATIENCE = 3  # seconds for the hub to answer


def fetch(name: str, file: str) -> Path | None:
    """None if the model has no such file. A file that was fetched once needs no network."""
    if os.path.isdir(name):
        return path if (path := Path(name, file)).is_file() else None
    import huggingface_hub as hub
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]  # a line of text, since a widget would not be saved
        def __init__(self, **options: Any) -> None:
            hidden = os.environ.get("SBC_LAB_PROGRESS") == "0"
            own = {key: options[key] for key in ("total", "initial") if key in options}
            shown = {"desc": f"Fetching {name}", "unit": "B", "unit_scale": True, "leave": False}
            super().__init__(**own, **shown, disable=hidden)

    try:
        if (cached := hub.try_to_load_from_cache(name, file)) is not None:
            return Path(cached) if isinstance(cached, str) else None
        # A download would try again for half a minute, so first see whether the hub answers.
        with suppress(hub.errors.EntryNotFoundError):
            hub.get_hf_file_metadata(hub.hf_hub_url(name, file), timeout=_PATIENCE)
        return Path(hub.hf_hub_download(name, file, tqdm_class=Bar))
    except Exception as error:  # the hub, its HTTP client and the disk share no narrower class
        if getattr(getattr(error, "response", None), "status_code", None) == HTTPStatus.NOT_FOUND:
            return None
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise InputError(f"{name}: {file} cannot be fetched: {cause}") from error


def revision(name: str) -> object:
    """What changes when the weights do: a hub commit, or a folder's file sizes and times."""
    if os.path.isdir(name):
        return folder_state(name, "*")
    try:
        config = fetch(name, "config.json") or fetch(name, "modules.json")
    except InputError:
        return None
    return config and config.parent.name  # the hub's cache keeps it in snapshots/<commit>/


def folder_state(name: str, pattern: str = "**/*") -> tuple[tuple[str, int, int], ...]:
    """The name, size and time of each file of a model in a folder. A hub name has none."""
    files = sorted(path for path in Path(name).glob(pattern) if path.is_file())
    return tuple((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files)
