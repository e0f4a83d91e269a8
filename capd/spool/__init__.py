"""The event log on disk, under a hard quota. Synchronous; it knows neither Chrome nor trio."""

from capd.spool.gaps import Discarded, Gap
from capd.spool.log import Block, PinnedSegments, Spool, Usage

__all__ = ["Block", "Discarded", "Gap", "PinnedSegments", "Spool", "Usage"]
