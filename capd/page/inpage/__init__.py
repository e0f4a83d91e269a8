"""The library that capd runs in pages. Each folder's `__init__.py` declares its entry points.

`docs/inpage.md` says how to add to it.
"""
