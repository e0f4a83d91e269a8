"""A tab's requests: joining their events, answering `Fetch`, and keeping their bodies."""
