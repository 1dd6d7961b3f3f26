"""A causal model's next-token probabilities and its attention, as NumPy arrays."""

import inspect
from typing import Any

import numpy as np

from sbc_lab.common.errors import InputError, LabError
from sbc_lab.common.storage import StrPath
from sbc_lab.llm.local import LocalModel

DEFAULT_WINDOW = 1024  # where the model's own is longer, since time grows with the window


class CausalModel(LocalModel):
    """A `LocalModel` that reads token ids, with no chat template.

    `prefix` is what its tokenizer puts before every text. `ends` are the tokens that end one.
    """

    def __init__(self, name: StrPath, *, window: int | None, dtype: str | None) -> None:
        super().__init__(name, window=window, dtype=dtype)
        if self.seq2seq:
            raise InputError(
                f"{self.name} is an encoder-decoder, which does not predict a text's next token: "
                'use a causal model, such as "distilbert/distilgpt2"'
            )
        tokenizer, network = self._tokenizer, self._network
        self.tokenizer, self.vocabulary_size = (
            tokenizer,
            network.config.get_text_config().vocab_size,
        )
        marked = tokenizer("a")["input_ids"]
        self.prefix: list[int] = marked[: marked.index(self._ids("a")[0])]
        ends = network.generation_config.eos_token_id
        self.ends: list[int] = ends if isinstance(ends, list) else [ends] * (ends is not None)
        self._can_skip_logits = "logits_to_keep" in inspect.signature(network.forward).parameters
        self._read: tuple[list[int], Any] = [], None  # the last ids, and the model's cache for them

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"_read": ([], None)}

    def _choose_window(self, asked: int | None, stated: int | None) -> int:
        default = min(stated or DEFAULT_WINDOW, DEFAULT_WINDOW)
        return super()._choose_window(asked or default, stated)

    def log_probabilities(self, ids: list[int], last: int) -> np.ndarray:
        """For each of the `last` ids, a row with every token's log-probability of coming next.

        A single row is taken to be a step of writing, so the next step need not read it all again.
        """
        ids, options = self._with_prefix(ids), dict[str, Any](use_cache=last == 1)
        if self._can_skip_logits:
            options["logits_to_keep"] = last
        with self._running(""):
            (read, cache), self._read, new = self._read, ([], None), ids
            if last == 1 and cache is not None and ids[:-1] == read:
                new, options[self._past] = ids[-1:], cache
            output = self._network(input_ids=self._tensor(new), **options)
            self._read = ids, output.get(self._past)
            return np.asarray(output.logits[0, -last:].float().log_softmax(-1).cpu())

    def attention(self, ids: list[int]) -> np.ndarray:
        """How much the last token attends to each of `ids`, by layer and head."""
        whole, network = self._with_prefix(ids), self._network
        with self._running("") as torch:
            cache = None  # with all the rest in the cache, only the last token's row is made
            if len(whole) > 1:
                cache = network.base_model(self._tensor(whole[:-1]), use_cache=True).get(self._past)
            usual = network.config._attn_implementation  # noqa: SLF001 (it has no public getter)
            network.set_attn_implementation("eager")  # the faster kinds keep no weights
            try:
                new = self._tensor(whole if cache is None else whole[-1:])
                output = network(input_ids=new, output_attentions=True, **{self._past: cache})
            finally:
                network.set_attn_implementation(usual)
            if not (layers := output.get("attentions")):
                raise LabError(f"{self.name} has no attention to show")
            # A layer with a sliding window has no weights for the earliest tokens.
            rows = [layer[0, :, -1].float().cpu() for layer in layers]
            rows = [torch.nn.functional.pad(row, (len(whole) - row.shape[1], 0)) for row in rows]
            return np.asarray(torch.stack(rows))[:, :, len(whole) - len(ids) :]

    def _with_prefix(self, ids: list[int]) -> list[int]:
        """A text's first token is predicted from the token that begins or ends texts."""
        if whole := self.prefix + ids:
            return whole
        start = self._tokenizer.bos_token_id
        if start is None and not self.ends:
            raise InputError(f"{self.name} has no token that starts a text, so it needs a query")
        return [self.ends[0] if start is None else start]
