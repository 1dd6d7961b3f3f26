"""The names under which a run folder keeps a method's work, now and in its earlier formats.

A name is a digest of all that the work depends on. Each format added to that, so work that was
stored in an earlier one is found by leaving the additions out again.
"""

from typing import Any

from sbc_lab.common.envelope import digest
from sbc_lab.llm.encoder import DEFAULT_ENCODER
from sbc_lab.llm.fetch import revision
from sbc_lab.memwalker.experiments.methods import Method
from sbc_lab.memwalker.readers.base import Reader

FORMATS = (3, 2, 1)  # the newest first


def method_keys(method: Method, version: int) -> tuple[str, str]:
    """Digests of what its tree or passages depend on, and of what its answers do.

    Methods that agree on the first share their preparation.
    """
    walker, reader = method.walker, _reader(method.reader, version)
    sizing = {key: value for key, value in reader.items() if key not in ("reasoning", "steer")}
    preparation: list[object] = [sizing, "shelf", method.size, _model(method.encoder, version)]
    rules: object = None
    if walker:
        summarizer = walker.summarizer and _reader(walker.summarizer, version)
        preparation = [sizing, "tree", method.size, method.children, summarizer]
        rules = [walker.working_memory, walker.max_steps, method.guess]
    answers = [method.kind, reader, preparation, rules]
    if not (walker or method.guess):
        answers.append("may refuse")
    if method.reranker:
        answers.append(_model(method.reranker, version))
    if walker and (version > 2 or walker.encoder != DEFAULT_ENCODER):
        answers.append(_model(walker.encoder, 3))
    return digest(preparation), digest(answers)


def _model(name: str | None, version: int) -> object:
    """Format 3 added the revision of an encoder or a reranker."""
    return [name, revision(name)] if name and version > 2 else name


def _reader(reader: Reader, version: int) -> dict[str, Any]:
    """Format 3 added a server's model and the code of one's own, and 2 a hub model's revision."""
    settings, model = reader.settings(), getattr(reader, "model", None)
    if version < 3:
        settings.pop("model", None)
        if settings.pop("code", None):
            settings["class"] = type(model).__qualname__
        if getattr(model, "_opens_thinking", False):
            settings["thinks"] = True
    if version < 2 and isinstance(settings.get("revision"), str):
        settings["revision"] = None
    return settings
