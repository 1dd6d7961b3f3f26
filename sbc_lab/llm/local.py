"""A Hugging Face model that runs in this process.

If a template opens <think> regardless, the model thinks before a summary, and the thought is closed
empty before replies are scored.
"""

import copy
import hashlib
import inspect
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from sbc_lab.common.errors import InputError, LabError, brief, import_extra, whole_number
from sbc_lab.common.storage import StrPath
from sbc_lab.llm import hub
from sbc_lab.llm.fetch import revision
from sbc_lab.llm.model import BuiltInModel, Completion, Schema, check_sampling, split_thinking

LARGE = 6_000_000_000  # parameters from which a chat model is trusted to keep to a format

_RUNNING = threading.RLock()  # torch's random state is global, and one call fills every core
_DTYPES = ("float32", "bfloat16", "float16")


class LocalModel(BuiltInModel):
    """An encoder-decoder or chat model, by Hugging Face name or folder, on a GPU if there is one.

    Decoding is greedy at `temperature=0`, and otherwise top-p sampling in which a reply depends
    only on `seed` and the prompt. `window` narrows the model's own. `dtype` is float32 on a CPU
    and the checkpoint's own on a GPU, unless given.
    """

    def __init__(
        self,
        name: StrPath = "google/flan-t5-base",
        *,
        temperature: float = 0.0,
        top_p: float = 1.0,
        seed: int = 0,
        window: int | None = None,
        dtype: str | None = None,
    ) -> None:
        check_sampling(temperature, top_p)
        if dtype is not None and dtype not in _DTYPES:
            raise InputError(f"dtype must be one of {', '.join(_DTYPES)}, not {brief(dtype)}")
        self.name = hub.model_name(name)
        self.temperature, self.top_p = float(temperature), float(top_p)
        self.seed = whole_number(seed, "seed", least=0)
        window = None if window is None else whole_number(window, "window")

        config = hub.load("AutoConfig", self.name)
        self._tokenizer = hub.load("AutoTokenizer", self.name)
        self._window = self._choose_window(window, hub.stated_window(config, self._tokenizer))
        self.seq2seq = bool(config.is_encoder_decoder)
        self._revision = revision(self.name)
        self._opens_thinking = self._templated("a").rstrip().endswith("<think>")
        self.wrapping = len(self._prompt_ids("a")) - self.count_tokens("a") + 1
        self._dtype = dtype or ("float32" if hub.best_device() == "cpu" else "auto")
        self._loaded: Any = _load(self.name, self.seq2seq, self._dtype, self._revision)
        self._parameters = int(self._network.num_parameters())
        # Releases of transformers differ in their name for the attention cache.
        arguments = inspect.signature(self._network.forward).parameters
        self._past = "cache" if "cache" in arguments else "past_key_values"

    def __repr__(self) -> str:
        return f"LocalModel({self.name!r}, window={self.window})"

    def __getstate__(self) -> dict[str, object]:
        """Another process loads the weights for itself."""
        return {**self.__dict__, "_loaded": None}

    @property
    def window(self) -> int:
        return self._window

    def count_tokens(self, text: str) -> int:
        return len(self._ids(text))

    @property
    def small(self) -> bool:
        """Whether actions must be scored, because the model would not keep to a format."""
        return self.seq2seq or self._parameters < LARGE

    @property
    def _network(self) -> Any:
        with _RUNNING:
            if self._loaded is None:
                self._loaded = _load_once(self.name, self.seq2seq, self._dtype, self._revision)
            return self._loaded

    def _choose_window(self, asked: int | None, stated: int | None) -> int:
        if asked is not None and stated is not None and asked > stated:
            raise InputError(f"window={asked} is more than the {stated} tokens of {self.name}")
        if (window := asked or stated) is None:
            raise InputError(f"{self.name} does not state its window: give it as window=")
        return window

    def settings(self) -> dict[str, object]:
        sampling = [self.temperature, self.top_p, self.seed] if self.temperature else None
        return {
            "local": self.name,
            "revision": self._revision,
            "dtype": self._dtype,
            "sampling": sampling,
        }

    def reply(self, prompt: str, max_tokens: int, schema: Schema | None = None) -> Completion:
        self._check_fit(prompt, max_tokens)

        def write(budget: int) -> tuple[Completion, bool]:
            with self._running(prompt):
                inputs = self._inputs(prompt, may_think=True)
                reply = self._generate(inputs, budget, in_thought=self._opens_thinking)
            return reply, reply.cut and bool(reply.thinking)

        def largest() -> int:
            return self.window - self.count_tokens(prompt) - self.wrapping

        advice = "a larger window=, or a smaller segment_tokens="
        return self._with_room_to_think(write, max_tokens, largest, advice)

    def score(self, prompt: str, replies: Sequence[str]) -> Completion:
        """The log-probability that the reply starts with each of `replies`, and the one chosen."""
        self._check_fit(prompt, max(map(self.count_tokens, replies)))
        with self._running(prompt) as torch:
            scores = self._log_probs(self._inputs(prompt), replies)
            chosen = scores.index(max(scores))
            if self.temperature:
                chances = (torch.tensor(scores) / self.temperature).softmax(0)
                ranked, order = chances.sort(descending=True)
                ranked[ranked.cumsum(0) - ranked >= self.top_p] = 0
                chosen = int(order[torch.multinomial(ranked, 1)])
        return Completion(replies[chosen], scores=scores)

    def attempt(self, prompt: str, refusal: str, max_tokens: int) -> Completion:
        """The best reply that is not `refusal`. `scores` holds the refusal's log-probability."""
        self._check_fit(prompt, max_tokens)
        with self._running(prompt):
            inputs = self._inputs(prompt)
            scores = self._log_probs(inputs, [refusal])
            reply = self._generate(inputs, max_tokens)
            if reply.text.lower().startswith(refusal.lower()):
                openings = [self._ids(form)[0] for form in (refusal, refusal.capitalize())]
                reply = self._generate(inputs, max_tokens, begin_suppress_tokens=openings)
        return Completion(reply.text, cut=reply.cut, scores=scores)

    @contextmanager
    def _running(self, prompt: str) -> Iterator[Any]:
        torch = import_extra("torch", "llm")
        digest = hashlib.sha256(f"{self.seed} {prompt}".encode(errors="replace")).digest()
        with _RUNNING, hub.quiet(), torch.no_grad():
            device = self._network.device
            others = {} if device.type == "cpu" else {"device_type": device.type}
            with torch.random.fork_rng(devices=[device] if others else [], **others):
                torch.manual_seed(int.from_bytes(digest[:7]))
                try:
                    yield torch
                except RuntimeError as error:
                    raise LabError(f"{self.name} failed on {device}: {error}") from error

    def _ids(self, text: str) -> list[int]:
        cut = self._tokenizer(hub.encodable(text), add_special_tokens=False, verbose=False)
        return list(cut["input_ids"])

    def _templated(self, prompt: str) -> str:
        """The prompt in the model's chat template, or "" if it has none."""
        if self.seq2seq or not self._tokenizer.chat_template:
            return ""
        return str(
            self._tokenizer.apply_chat_template(
                [{"role": "user", "content": prompt}],
                add_generation_prompt=True,
                tokenize=False,
                enable_thinking=False,  # reasoning is asked for in the prompt, within its budget
            )
        )

    def _prompt_ids(self, prompt: str, may_think: bool = False) -> list[int]:
        if not (templated := self._templated(prompt)):
            return list(self._tokenizer(hub.encodable(prompt), verbose=False)["input_ids"])
        # Replies are scored as answers, so a thought that the template opens is closed for them.
        closing = "\n</think>\n\n" if self._opens_thinking and not may_think else ""
        return self._ids(templated + closing)

    def _tensor(self, ids: list[int]) -> Any:
        return import_extra("torch", "llm").tensor([ids], device=self._network.device)

    def _inputs(self, prompt: str, may_think: bool = False) -> dict[str, Any]:
        """The prompt, read once, in the form from which scoring and generation both go on."""
        ids = self._tensor(self._prompt_ids(prompt, may_think))
        inputs = {"input_ids": ids, "attention_mask": ids.new_ones(ids.shape)}
        if self.seq2seq:
            inputs["encoder_outputs"] = self._network.get_encoder()(**inputs)
        elif ids.shape[1] > 1:
            read = self._network.base_model(input_ids=ids[:, :-1], use_cache=True)
            inputs[self._past] = read.get(self._past)
        return inputs

    def _log_probs(self, inputs: dict[str, Any], replies: Sequence[str]) -> list[float]:
        passes: dict[tuple[int, ...], Any] = {}  # replies that differ in one last token share one
        scores = []
        for ids in map(self._ids, replies):
            lead = tuple(ids[:-1])
            if lead not in passes:
                passes[lead] = self._logits(inputs, ids[:-1])[0].float().log_softmax(-1)
            scores.append(sum(float(passes[lead][at, token]) for at, token in enumerate(ids)))
        return scores

    def _logits(self, inputs: dict[str, Any], lead: list[int]) -> Any:
        if self.seq2seq:
            start = self._network.generation_config.decoder_start_token_id
            return self._network(**inputs, decoder_input_ids=self._tensor([start, *lead])).logits
        ids = self._tensor([int(inputs["input_ids"][0, -1]), *lead])
        past = {self._past: copy.deepcopy(inputs.get(self._past))}
        return self._network(input_ids=ids, **past).logits

    def _generate(
        self,
        inputs: dict[str, Any],
        max_tokens: int,
        *,
        in_thought: bool = False,
        **options: object,
    ) -> Completion:
        if self.temperature:
            options |= {"temperature": self.temperature, "top_p": self.top_p, "top_k": 0}
        if self._past in inputs:  # generation extends the cache that it is given
            inputs = {**inputs, self._past: copy.deepcopy(inputs[self._past])}
        output = self._network.generate(
            **inputs,
            **options,
            do_sample=bool(self.temperature),
            num_beams=1,
            max_new_tokens=max_tokens,
            return_dict_in_generate=False,
        )
        ids = output[0, 1 if self.seq2seq else inputs["input_ids"].shape[1] :].tolist()
        ends = self._network.generation_config.eos_token_id
        ended = ids[-1] in (ends if isinstance(ends, list) else [ends])
        text = self._decode(ids)
        if in_thought and not ended and "</think>" not in text:
            text = f"<think>{text}"
        return Completion(*split_thinking(text), cut=not ended)

    def _decode(self, ids: list[int]) -> str:
        """Text without special tokens, except for the tags of thinking, which may be such."""
        for at, token in enumerate(self._tokenizer.convert_ids_to_tokens(ids)):
            if token in ("<think>", "</think>"):
                return f"{self._decode(ids[:at])}{token}{self._decode(ids[at + 1 :])}"
        return str(self._tokenizer.decode(ids, skip_special_tokens=True))


def _load(name: str, seq2seq: bool, dtype: str, revision: object) -> Any:
    kind = "AutoModelForSeq2SeqLM" if seq2seq else "AutoModelForCausalLM"
    commit = revision if isinstance(revision, str) else None  # the hub may have moved on since
    network, report = hub.load(kind, name, revision=commit, dtype=dtype, output_loading_info=True)
    # transformers loads an encoder as if it could write, and fills absent weights at random.
    encoders = import_extra("transformers", "llm").MODEL_FOR_MASKED_LM_MAPPING
    config = network.config
    if not seq2seq and type(config) in encoders and not getattr(config, "is_decoder", False):
        raise InputError(f"{name} is an encoder, which cannot write: use one that generates text")
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"{name} lacks weights that it needs to write, such as {missing[0]}")
    return network.to(hub.best_device()).eval()


@lru_cache(maxsize=2)
def _load_once(name: str, seq2seq: bool, dtype: str, revision: object) -> Any:
    """For a worker process, which is sent a new copy of the model with every task."""
    return _load(name, seq2seq, dtype, revision)
