"""Trace events with exact times. The page's navigation starts at 0 ms."""

import json

import msgspec

from capd.traces.events import Event
from capd.traces.index import TraceIndex

_START_MS = 1000


def event(name, ms, duration_ms=0, tid=1, cat="devtools.timeline", **data):
    return {
        "args": {"data": {"frame": "main", "navigationId": "doc", **data}},
        "cat": cat,
        "dur": duration_ms * 1000,
        "name": name,
        "ph": "X",
        "pid": 1,
        "tid": tid,
        "ts": (_START_MS + ms) * 1000,
    }


def navigation(ms=0, id="doc", url="http://a.test/"):
    return event("navigationStart", ms, navigationId=id, documentLoaderURL=url, isLoadingMainFrame=True)


def shift(ms, score, flagged=False, **data):
    return event(
        "LayoutShift", ms, cat="loading", weighted_score_delta=score, had_recent_input=flagged, **data
    )


def interaction(ms, number, duration, **data):
    return event("EventTiming", ms, interactionId=number, duration=duration, **data)


def script(ms, duration_ms, url):
    return [event("RunTask", ms, duration_ms), event("EvaluateScript", ms, duration_ms, url=url)]


def index_of(*events):
    return TraceIndex([msgspec.json.decode(json.dumps(events), type=list[Event])])
