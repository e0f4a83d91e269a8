"""Reads Chrome's JSON traces, and explains them. It needs no browser and no daemon.

`events` streams a file, `index` keeps the few events that matter, `explanation` draws conclusions from
those, `results` has their structs, and `findings` puts them into words.
"""
