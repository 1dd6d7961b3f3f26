"""A reader from the few words that the command line or the explorer's boxes can give."""

import os

from sbc_lab.llm.http.connection import Connection
from sbc_lab.llm.http.discovery import only_model
from sbc_lab.llm.local import LocalModel
from sbc_lab.llm.server import ServerModel
from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.memwalker.readers.extractive import ExtractiveReader
from sbc_lab.memwalker.readers.lexical import LexicalReader
from sbc_lab.memwalker.readers.llm import LLMReader

KEY_VARIABLE = "SBC_LAB_API_KEY"  # an argument would show in the list of processes


def named_reader(
    model: str | None, base_url: str | None, window: int | None, *, extractive: bool = False
) -> Reader:
    if extractive:
        return ExtractiveReader() if model is None else ExtractiveReader(model)
    if base_url is not None:
        key = os.environ.get(KEY_VARIABLE) or None
        model = model or only_model(Connection(base_url, key, timeout=30, retries=0))
        return LLMReader(ServerModel(model, base_url=base_url, window=window, api_key=key))
    if model is None:
        return LexicalReader() if window is None else LexicalReader(window=window)
    return LLMReader(LocalModel(model, window=window))
