"""A question goes in, and ranked passages come out. `ranking.py` is the place to start."""
