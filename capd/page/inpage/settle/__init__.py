"""What a page shows and has pending, for the rules that say when it is done."""

from ....browser.connection import Channel
from ....wire import Json
from ...settling_rule import Sample
from ..loader import entry


@entry("settle/plain.js")
async def is_plain_document(page: Channel, /) -> bool: ...


@entry("settle/sample.js")
async def take_sample(page: Channel, is_first: bool, /) -> Sample: ...


@entry("settle/pending.js")
async def announce_input(page: Channel, /) -> None: ...


@entry("settle/activity.js")
async def activity(page: Channel, /) -> Json: ...
