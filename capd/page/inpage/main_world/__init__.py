"""What must run among the page's own scripts. Options install theirs through `wire.options.Script`."""

import msgspec

from ....browser.connection import Call, Channel
from ...javascript import value_of
from ..loader import standalone, unbound


def note_timers(page: Channel) -> None:
    source = standalone("main_world/timers.js", "install")
    page.post("Page.addScriptToEvaluateOnNewDocument", source=source, runImmediately=True)


def stay(page: Channel) -> None:
    _post(page, standalone("main_world/navigation.js", "stay"))


def release(page: Channel) -> None:
    _post(page, standalone("main_world/navigation.js", "release"))


async def forget_names(page: Channel) -> None:
    source = standalone("main_world/window_name.js", "install")
    await page.call("Page.addScriptToEvaluateOnNewDocument", source=source)


def play_held_back(page: Channel) -> None:
    """Chrome lets a document make sound once it has had a gesture. Other tabs keep the usual policy."""
    _post(page, standalone("main_world/autoplay.js", "playHeldBack"), userGesture=True)


def follows_download_link(page: Channel, ms: float) -> Call:
    expression = standalone("main_world/navigation.js", "followsDownloadLink", ms)
    return page.send("Runtime.evaluate", expression=expression, awaitPromise=True, silent=True)


async def to_json(page: Channel, object_id: str, most_characters: int, most_depth: int) -> str | None:
    call = page.send(
        "Runtime.callFunctionOn",
        objectId=object_id,
        functionDeclaration=unbound("main_world/json.js", "toJson"),
        arguments=[{"objectId": object_id}, {"value": most_characters}, {"value": most_depth}],
    )
    text: str | None = msgspec.json.decode((await value_of(call)).value)
    return text


def _post(page: Channel, expression: str, **options: bool) -> None:
    page.post("Runtime.evaluate", expression=expression, silent=True, **options)
