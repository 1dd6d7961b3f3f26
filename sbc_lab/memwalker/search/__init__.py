"""A question goes in, and ranked passages come out. `ranking.py` is the place to start.

- The text: `layout` cuts it into each `passage`, and `index` keeps its `words` and `meaning`.
- The question: `query` takes it apart, after `abbreviations` and `author` have reworded it.
  `earlier` has what a follow-up takes from the question before.
- The ranking: `candidates`, their `features` and `weights`, then `links`, `extent`, `confidence`.
- For all of them: `terms` and `english`.
"""
