"""The rule `blend`. A prediction takes four steps, which `model.py` puts together.

1. Mix what the corpus proposes: Kneser-Ney's levels, the longest match, and the tables of
   `patterns.py`, which see words through their classes (`sources.py`, `mixture.py`).
2. Scale up the words that the query has used (`recent.py`).
3. Mix in what followed the query's last words earlier in the query (`repeats.py`).
4. Do the same for *new* words, which neither corpus nor dictionary has. This step takes its share
   from all dictionary words alike, so their probabilities among themselves stay as they are.

The mixtures take their weights from a `Gate`. `tuning.py` fits the gates and the scaling on
text that `held_back.py` takes out of the corpus.
"""
