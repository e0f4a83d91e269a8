"""A page's console, from the events that its session spooled."""

from ...client.asynchronous import AsyncClient
from ...client.methods import operation
from ...common.console import printed
from ...wire import Json
from ...wire.replies import only_result

DOMAINS = ["Runtime", "Log"]

_EVENTS = ["Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded"]
_MOST_MESSAGES = 10_000


async def messages(client: AsyncClient, session: str, cursor: str) -> list[Json]:
    found: list[Json] = []
    lost, more = False, True
    while more and len(found) < _MOST_MESSAGES:
        replay = operation("replay", replay_from=cursor, events=_EVENTS, session=session)
        page = only_result(await client.run([replay], session=session))
        found += map(_message, page["events"])
        cursor, lost, more = page["next"], lost or page["lost"], page["more"]
    if lost or more:
        text = "the console was written to faster than it could be kept: some messages may be missing"
        found.append({"time": None, "source": "capd", "level": "warning", "text": text, "url": None})
    return found


def _message(event: Json) -> Json:
    params = event["params"]
    if entry := params.get("entry"):
        source, level, text, url = entry["source"], entry["level"], entry["text"], entry.get("url")
    elif thrown := params.get("exceptionDetails"):
        source, level, url = "exception", "error", thrown.get("url")
        text = printed(thrown["exception"]) if "exception" in thrown else thrown["text"]
    else:
        source, level, text = "console", params["type"], " ".join(map(printed, params["args"]))
        url = next((frame["url"] for frame in params.get("stackTrace", {}).get("callFrames", [])), None)
    return {"time": event["time"], "source": source, "level": level, "text": text, "url": url}
