"""Turns `open`'s options into CDP commands. No I/O."""

import re
from collections.abc import Iterator

import msgspec

from ..wire import Json
from ..wire.devices import Device, find_device
from ..wire.operations.page import Open, Viewport
from .javascript import WORLD, invocation, script

Commands = Iterator[tuple[str, Json]]

DEFAULT_DOMAINS = ("Page", "Runtime", "Network", "Log")
# capd itself listens to these, whether or not they are spooled.
_OWN_DOMAINS = {"Page", "Network", "Target", "Inspector", "Fetch"}
_STICKY = ("viewport", "device", "isolated", "domains", "headers", "user_agent", "block", "hide", "dialogs")


def merged(old: Open, new: Open) -> Open:
    """Options that `new` leaves out stay, except that a new device brings its own size."""
    kept = {name: getattr(old, name) for name in _STICKY if getattr(new, name) is None}
    if new.device is not None:
        kept.pop("viewport", None)
    return msgspec.structs.replace(new, **kept)


def spooled_domains(options: Open) -> set[str]:
    return set(DEFAULT_DOMAINS if options.domains is None else options.domains)


def muted_domains(options: Open) -> set[str]:
    return {"Fetch"} if options.domains is None else _OWN_DOMAINS - set(options.domains)


def viewport_of(options: Open) -> Viewport | None:
    device = find_device(options.device) if options.device else None
    if (size := options.viewport or device) is None:
        return None
    mobile = size.mobile if size.mobile is not None else bool(device and device.mobile)
    scale = size.scale or (device.scale if device else 1)
    return Viewport(width=size.width, height=size.height, scale=scale, mobile=mobile)


def watching(options: Open) -> Commands:
    """For the tab and for each of its frames, workers and popups."""
    yield "Page.enable", {}
    yield "Page.setLifecycleEventsEnabled", {"enabled": True}
    # Keeping response bodies costs time, and only those who see the events can ask for one.
    spooled = spooled_domains(options)
    yield (
        "Network.enable",
        {} if "Network" in spooled else {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1},
    )
    for domain in sorted(spooled - _OWN_DOMAINS):
        yield f"{domain}.enable", {}
    yield "Target.setAutoAttach", {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}


def requesting(options: Open, chrome_version: str) -> Commands:
    """Also for each frame, worker and popup."""
    if options.headers is not None:
        yield "Network.setExtraHTTPHeaders", {"headers": options.headers}
    if options.block:
        yield "Fetch.enable", {"patterns": [{"urlPattern": _for_chrome(g)} for g in _globs(options.block)]}
    elif options.block is not None:
        yield "Fetch.disable", {}
    if options.user_agent is not None:
        yield "Network.setUserAgentOverride", {"userAgent": options.user_agent}
    elif options.device:
        yield "Network.setUserAgentOverride", _identity(find_device(options.device), chrome_version)


def emulating(options: Open) -> Commands:
    """For the tab and its popups."""
    # Without the focus, a background tab of full Chromium paints a single frame.
    yield "Emulation.setFocusEmulationEnabled", {"enabled": True}
    if viewport := viewport_of(options):
        size = {"width": viewport.width, "height": viewport.height}
        screen = {"screenWidth": viewport.width, "screenHeight": viewport.height}
        metrics: Json = {**size, **screen, "deviceScaleFactor": viewport.scale, "mobile": viewport.mobile}
        if viewport.mobile:
            upright = viewport.height >= viewport.width
            metrics["screenOrientation"] = _PORTRAIT if upright else _LANDSCAPE
        yield "Emulation.setDeviceMetricsOverride", metrics
        yield "Emulation.setTouchEmulationEnabled", {"enabled": viewport.mobile, "maxTouchPoints": 5}


def hiding(options: Open) -> Json:
    """The parameters of `Page.addScriptToEvaluateOnNewDocument`."""
    return {
        "source": invocation(script("hide"), options.hide or []),
        "worldName": WORLD,
        "runImmediately": True,
    }


def is_blocked(options: Open, url: str) -> bool:
    return any(
        re.fullmatch(".*".join(map(re.escape, g.split("*"))), url) for g in _globs(options.block or [])
    )


def _globs(typed: list[str]) -> Iterator[str]:
    """A glob need not spell out the scheme or the query, and plain text matches anywhere."""
    for glob in typed:
        glob = re.sub(r"\*+", "*", f"*{glob}" if "*" in glob else f"*{glob}*")
        yield from (glob, f"{glob}?*")


def _for_chrome(glob: str) -> str:
    return glob.replace("\\", "\\\\").replace("?", "\\?")


_PORTRAIT = {"type": "portraitPrimary", "angle": 0}
_LANDSCAPE = {"type": "landscapePrimary", "angle": 90}


def _identity(device: Device, chrome_version: str) -> Json:
    major = chrome_version.partition("/")[2].partition(".")[0]
    identity: Json = {"userAgent": (device.user_agent or "").format(version=major)}
    if device.platform == "Android":  # Safari sends no client hints
        identity["userAgentMetadata"] = {
            "brands": [{"brand": "Chromium", "version": major}],
            "platform": "Android",
            "platformVersion": "14",
            "architecture": "",
            "model": device.name,
            "mobile": True,
        }
    return identity
