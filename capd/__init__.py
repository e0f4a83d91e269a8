"""A daemon that owns one Chrome: a replayable event spool, screenshots, video and traces."""

__version__ = "1.0.0"
