"""The event log on disk, under a hard quota. Synchronous; it knows neither Chrome nor trio."""

from .gaps import Discarded, Gap
from .log import Block, PinnedSegments, Spool, Usage

__all__ = ["Block", "Discarded", "Gap", "PinnedSegments", "Spool", "Usage"]
