"""Managed captures. Pixels go from here straight to disk."""
