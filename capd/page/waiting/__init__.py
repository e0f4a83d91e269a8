"""Waiting for a page: until it has loaded, has settled, or is quiet."""
