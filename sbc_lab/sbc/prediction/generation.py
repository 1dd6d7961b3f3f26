"""Text made by predicting again and again, with where each word came from."""

from __future__ import annotations

import html
import math
import numbers
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from sbc_lab.common.arrays import Floats
from sbc_lab.common.display import block, escape
from sbc_lab.common.errors import InputError, brief, whole_number
from sbc_lab.common.frames import text_frame
from sbc_lab.sbc.corpus.corpus import Corpus, Query
from sbc_lab.sbc.corpus.runs import longest_runs
from sbc_lab.sbc.corpus.search import LongestMatch
from sbc_lab.sbc.corpus.tokenizing import Cutter, Tokenize, kind_of
from sbc_lab.sbc.corpus.vocabulary import END, START
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.rules.base import Rule, Scores
from sbc_lab.sbc.rules.engine import Candidates
from sbc_lab.text.tokenizer import visible

Endings = list[list[str]]

DARKEST = 12  # a copied run of this many words gets the full shade


class Generation:
    """`text` is the query and the new words; `frame` has a row for each new word.

    `copied` is the length of the longest run that ends in the word and stands in the corpus, and
    `document` and `position` say where the word is in one such run.
    """

    def __init__(self, query: str, text: str, frame: pd.DataFrame, cut_short: bool) -> None:
        self._query, self.text, self.frame, self._cut_short = query, text, frame, cut_short

    def __repr__(self) -> str:
        return f"Generation({self.text!r}{', then no prediction' * self._cut_short})"

    def _repr_html_(self) -> str:
        words = []
        for word, k, _, copied, document, position in self.frame.itertuples(index=False):
            source = f"{document}, word {position}" if copied else "not in the corpus"
            title = html.escape(f"K = {k}; run of {copied}; {source}")
            shade = 0.6 * min(max(copied - 2, 0) / (DARKEST - 2), 1)
            words.append(
                f'<span title="{title}" style="background:rgba(230,159,0,{shade:.2f})">'
                f'{escape(visible(word))}<sub style="opacity:.6">{k}</sub> </span>'
            )
        ending = "<i>(no prediction)</i>" * self._cut_short
        caption = "Subscript: words matched. Shade: how long a run is copied from the corpus."
        if len(self.frame) and (run := self.frame["copied"].max()) > 2:
            source = self.frame["document"][self.frame["copied"] == run].iloc[0]
            caption += f" The longest is {run} words of {escape(source)}."
        return block(
            f'<p style="line-height:1.9"><b>{escape(self._query)}</b> '
            f"{''.join(words)}{ending}</p><p><small>{caption} Hover for sources.</small></p>"
        )


class Sampler:
    """The options of `generate`, checked: how each word is chosen, and when the text ends.

    It ends with any of `endings`, or just before an entry in `ends`: a model's end token.
    """

    def __init__(
        self,
        dictionary: Dictionary,
        length: int,
        temperature: float,
        seed: int,
        endings: Endings,
        ends: Collection[int] = (),
    ) -> None:
        self._dictionary, self._endings = dictionary, endings
        self._length = whole_number(length, "length", least=0)
        self._temperature = _checked_temperature(temperature)
        self._random = np.random.default_rng(whole_number(seed, "seed", least=0))
        self._ends, self._ended = ends, False
        self.words: list[str] = []

    @property
    def done(self) -> bool:
        words = self.words
        stopped = any(words[-len(ending) :] == ending for ending in self._endings)
        return self._ended or stopped or len(words) >= self._length

    def write(self, scores: Scores, are_weights: bool) -> int:
        """Add the winner or a sample to `words`, and return its entry: -1 if there is none."""
        if (entry := scores.winner()) < 0:
            return entry
        if self._temperature:
            chances = _chances(scores, are_weights, self._temperature)
            entry = int(self._random.choice(len(chances), p=chances))
        if entry in self._ends:
            self._ended = True
            return -1
        self.words.append(self._dictionary.spellings_with(scores.new_words)[entry])
        return entry


def _checked_temperature(temperature: object) -> float:
    if not isinstance(temperature, numbers.Real) or not 0 <= float(temperature) < math.inf:
        raise InputError(f"temperature must be a number from 0 up, not {brief(temperature)}")
    return float(temperature)


def generate(
    corpus: Corpus, query: Query, window: int | None, rule: Rule, sampler: Sampler
) -> Generation:
    engine, prompt, matches = rule.engine, corpus.prompt_words(query), []
    found = LongestMatch(engine.knowledge, words := list(corpus.query_words(prompt)), window)
    while not sampler.done and (found.k or not rule.needs_match):
        scores = rule.scores(Candidates(engine, found, engine.dictionary))
        if sampler.write(scores, rule.scores_are_weights) < 0:
            break
        matches.append((found.k, found.count))
        if sampler.words[-1] == END and engine.knowledge.sentences:
            found = LongestMatch(engine.knowledge, words := [START], window)
        else:
            words.append(sampler.words[-1])
            found = found.extended()
    new = sampler.words
    runs = longest_runs(corpus.knowledge, [*prompt, *new])
    rows = np.arange(len(prompt), len(prompt) + len(new))
    documents, positions = runs.sources(rows)
    ks, counts = np.array(matches, dtype=np.int64).reshape(-1, 2).T
    columns = {"word": new, "k": ks, "matches": counts, "copied": runs.length[rows]}
    places = pd.Series(positions, dtype="Int64").mask(positions < 0)
    frame = text_frame(columns | {"document": documents, "position": places})
    opening = "… " * (len(prompt) > 30) + corpus.join(prompt[-30:])
    return Generation(opening, corpus.join([*prompt, *new]), frame, not sampler.done)


def endings_of(
    stop: str | Iterable[str] | None, tokenizer: Tokenize, dictionary: Dictionary
) -> Endings:
    """Each word or phrase of `stop`, as the words that would end the text."""
    phrases = list(stop) if isinstance(stop, Iterable) and not isinstance(stop, str) else [stop]
    cut, endings = Cutter(tokenizer, False).cut, []
    for phrase in phrases if stop is not None else ():
        if not isinstance(phrase, str):
            raise InputError(f"stop takes a word, a phrase or a list of them, not {brief(phrase)}")
        words = [phrase] if phrase in dictionary else cut(phrase)
        if END in phrase and not (END in words and END in dictionary):
            raise InputError(
                f"{brief(phrase)} can never stop the text. To stop at a sentence's end, give "
                f'stop="{END}" alone, with a corpus of sentences=True and a dictionary that has it'
            )
        if not words:
            raise InputError(
                f"the corpus's tokenizer finds no word in {brief(phrase)}, so it can never stop "
                f'the text: use Tokenizer(punctuation=True), or sentences=True and stop="{END}"'
            )
        endings.append(words)
        if kind_of(tokenizer) == "subwords":
            endings.append(cut(f" {phrase}"))  # a subword keeps the space before it
            if not any(map(str.isalnum, phrase)):  # and marks merge, as in `."` or two line ends
                endings += [[word] for word in dictionary if phrase in word]
    return endings


def _chances(scores: Scores, are_weights: bool, temperature: float) -> Floats:
    """Counts and probabilities are raised to 1 / temperature.

    Other scores have no natural scale, so they are taken in standard deviations for a softmax.
    """
    values = scores.values.astype(float)
    if are_weights and values.any():
        logits = np.log(values, where=values > 0, out=np.full(len(values), -np.inf))
    elif values.max() == np.inf:
        logits = np.where(values == np.inf, 0.0, -np.inf)
    else:
        finite = np.isfinite(values)
        values /= np.abs(values[finite]).max() or 1.0
        logits = values / (values[finite].std() or 1.0)
    with np.errstate(over="ignore"):
        chances = np.exp((logits - logits.max()) / temperature)
    return np.asarray(chances / chances.sum())
