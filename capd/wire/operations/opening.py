"""`open`, and the one declaration of each of its options.

An option's flag, its stickiness, its record in `job.json`, and what it does to a tab and its frames, workers
and popups all follow from its field here. An option with no effect is read where it is used.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from .. import Json
from ..devices import DEFAULT_SIZE, find_device
from ..hosts import read_allowed_host, read_host_glob
from ..networks import BYTES_A_KBIT, NETWORKS, Network, find_network
from ..options import EVERYWHERE, FRAMES, PAGES, Command, Flag, Option, Script, declared_in, effect
from ..routes import HEADER_NAME, Route, Routes
from ..urls import origin_of, read_proxy, without_login
from .base import Fields, FilePath, Operation, Selector, doc

DEFAULT_DOMAINS = ("Page", "Runtime", "Network", "Log")
OWN_DOMAINS = {"Page", "Network", "Target", "Inspector", "Fetch"}  # capd listens to these, spooled or not

_CHROMES_OWN_HEADER = re.compile(
    "connection|content-length|cookie2|host|keep-alive|proxy-.*|set-cookie|te|trailer|transfer-encoding|upgrade",
    re.IGNORECASE,
)
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?(-[a-z\d]{5,8})*(-u(-\w{2,8})+)?", re.I)

_PERMISSIONS = (
    "camera", "clipboard-read", "clipboard-write", "geolocation", "idle-detection", "local-fonts",
    "microphone", "midi", "notifications", "persistent-storage", "screen-wake-lock", "storage-access",
    "window-management",
)  # fmt: skip

Scale = Annotated[float, Meta(ge=0.1, le=10)]


class Viewport(Fields, kw_only=True):
    width: Annotated[int, Meta(ge=1, le=16_384)]
    height: Annotated[int, Meta(ge=1, le=16_384)]
    scale: Scale | None = None
    mobile: bool | None = None


class Geolocation(Fields, kw_only=True):
    latitude: Annotated[float, Meta(ge=-90, le=90)]
    longitude: Annotated[float, Meta(ge=-180, le=180)]
    accuracy: Annotated[float, Meta(ge=0)] = 10  # metres


class HttpAuth(Fields, kw_only=True):
    username: str
    password: str
    origin: str

    def __post_init__(self) -> None:
        self.origin = origin_of(self.origin)

    def __repr__(self) -> str:
        return f"HttpAuth(origin={self.origin!r})"


@effect(PAGES)
def _screen(options: "Open", _: str) -> Iterator[Command]:
    if (viewport := options.screen()) is None:
        yield Command("Emulation.clearDeviceMetricsOverride", {})
    else:
        size = {"width": viewport.width, "height": viewport.height}
        screen = {"screenWidth": viewport.width, "screenHeight": viewport.height}
        metrics: Json = {**size, **screen, "deviceScaleFactor": viewport.scale, "mobile": viewport.mobile}
        if viewport.mobile:
            side, angle = ("portrait", 0) if viewport.height >= viewport.width else ("landscape", 90)
            metrics["screenOrientation"] = {"type": f"{side}Primary", "angle": angle}
        yield Command("Emulation.setDeviceMetricsOverride", metrics)
    yield Command("Emulation.setTouchEmulationEnabled", {"enabled": options.has_touch(), "maxTouchPoints": 5})


@effect(EVERYWHERE, refusable=True)
def _domains(options: "Open", _: str) -> Iterator[Command]:
    for domain in sorted(options.spooled_domains() - OWN_DOMAINS):
        yield Command(f"{domain}.enable", {})


@effect(EVERYWHERE)
def _headers_for_all(options: "Open", _: str) -> Iterator[Command]:
    """Only this command reaches a WebSocket, and it cannot tell hosts apart. `Fetch` sees to all else."""
    headers = options.headers if "*" in (options.header_hosts or []) else None
    yield Command("Network.setExtraHTTPHeaders", {"headers": headers or {}})


@effect(EVERYWHERE, refusable=True)
def _identity(options: "Open", chrome_version: str) -> Iterator[Command]:
    identity: Json = {"userAgent": options.user_agent or ""}
    if options.device and options.user_agent is None:
        identity = find_device(options.device).identity(chrome_version)
    if options.locale:
        identity["acceptLanguage"] = ",".join(dict.fromkeys([options.locale, options.locale.split("-")[0]]))
    yield Command("Network.setUserAgentOverride", identity)
    yield Command("Emulation.setLocaleOverride", {"locale": options.locale or ""})


@effect(FRAMES)
def _hiding(options: "Open", _: str) -> Iterator[Script]:
    yield Script("picture/hide.js", options.hide or [])


@effect(PAGES)
def _uncovering(options: "Open", _: str) -> Iterator[Script]:
    yield Script("picture/uncover.js", bool(options.uncover))


@effect(FRAMES)
def _media(options: "Open", _: str) -> Iterator[Command]:
    features = [
        {"name": "prefers-color-scheme", "value": options.color_scheme or ""},
        {"name": "prefers-reduced-motion", "value": "reduce" if options.reduced_motion else ""},
    ]
    yield Command("Emulation.setEmulatedMedia", {"features": features})


@effect(EVERYWHERE, refusable=True)
def _timezone(options: "Open", _: str) -> Iterator[Command]:
    yield Command("Emulation.setTimezoneOverride", {"timezoneId": options.timezone or ""})


@effect(FRAMES)
def _position(options: "Open", _: str) -> Iterator[Command]:
    if options.geolocation:
        yield Command("Emulation.setGeolocationOverride", msgspec.structs.asdict(options.geolocation))
    else:
        yield Command("Emulation.clearGeolocationOverride", {})


@effect(EVERYWHERE)
def _clock(options: "Open", _: str) -> Iterator[Script]:
    yield Script("main_world/clock.js", _moment(options.clock) if options.clock else None)


@effect(EVERYWHERE)
def _certificates(options: "Open", _: str) -> Iterator[Command]:
    yield Command("Security.setIgnoreCertificateErrors", {"ignore": bool(options.insecure)})


@effect(EVERYWHERE)
def _slow_network(options: "Open", _: str) -> Iterator[Command]:
    network = find_network(options.network or "none") or Network(0, 0, 0)
    conditions = {
        "offline": False,
        "latency": network.latency_ms,
        "downloadThroughput": int(network.down_kbps * BYTES_A_KBIT),
        "uploadThroughput": int(network.up_kbps * BYTES_A_KBIT),
    }
    yield Command("Network.emulateNetworkConditions", conditions)


@effect(FRAMES)
def _slow_cpu(options: "Open", _: str) -> Iterator[Command]:
    yield Command("Emulation.setCPUThrottlingRate", {"rate": options.cpu_slowdown or 1})


@effect(FRAMES)
def _no_webrtc(options: "Open", _: str) -> Iterator[Script]:
    if options.public_only or options.archive:
        yield Script("main_world/no_webrtc.js", None)


def _moment(text: str) -> str:
    try:
        return datetime.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError(f"{text!r} is no ISO 8601 time, such as 2026-01-01T09:00:00Z") from None


def _check_locale(text: str) -> None:
    if not _LANGUAGE_TAG.fullmatch(text):
        raise ValueError(f"{text!r} is no language tag, such as de or de-DE")


def _read_position(text: str) -> Json:
    try:
        latitude, longitude = map(float, text.split(","))
    except ValueError:
        raise ValueError(f"{text!r} is not LATITUDE,LONGITUDE, such as 48.86,2.35") from None
    return {"latitude": latitude, "longitude": longitude}


def _check_permissions(names: list[str]) -> None:
    for name in names:
        if name not in _PERMISSIONS:
            raise ValueError(f"{name!r} is no permission; there are {', '.join(_PERMISSIONS)}")


def _existing_file(path: str) -> str:
    if not Path(path).is_file():
        raise ValueError(f"no such file: {path}")
    return path


def read_header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon or not name.strip():
        raise ValueError(f"{text!r} is not 'Name: value'")
    return name.strip(), value.strip()


def _check_headers(headers: dict[str, str]) -> None:
    for name, value in headers.items():
        if not HEADER_NAME.fullmatch(name):
            raise ValueError(f"{name!r} is no header's name")
        if _CHROMES_OWN_HEADER.fullmatch(name):
            raise ValueError(f"Chrome lets nobody else set {name}")
        if re.search(r"[\0\r\n]", value):
            raise ValueError(f"the value of {name} has a line break or a NUL")


class Open(Operation, tag="open", kw_only=True):
    """Make the session's tab, or change a live one: options left out stay as they are.

    Returns `session`, `sessionId` and `targetId`, and `replaced` if a tab that had died or hung was replaced.
    """

    viewport: Annotated[
        Viewport | None, doc("In CSS pixels. Its fields override the device's."), Option(_screen)
    ] = None
    device: Annotated[
        str | None,
        doc("Emulate a device, such as `iPhone 15` or `Pixel 7`."),
        Option(_identity, check=find_device),
    ] = None
    scale: Annotated[
        Scale | None, doc("Pixels for each CSS pixel, at the size that the tab has."), Option(sticky=False)
    ] = None
    isolated: Annotated[
        bool | None,
        doc("Give the session its own cookies and cache. On, except for `default` and a client's own."),
        Option(),
    ] = None
    ephemeral: Annotated[
        bool | None, doc("Close the session when this client ends."), Option(sticky=False)
    ] = None
    revive: Annotated[
        bool | None,
        doc("With false, a session that was opened and has gone is `TARGET_GONE`, and is not made again."),
        Option(sticky=False),
    ] = None
    domains: Annotated[
        list[Annotated[str, Meta(pattern=r"^\w+$")]] | None,
        doc("The CDP domains to spool. By default `Page`, `Runtime`, `Network` and `Log`."),
        Option(_domains),
    ] = None
    auth: Annotated[
        FilePath | None,
        doc("Logins, in a file from `capd auth` or Playwright."),
        Option(flag=Flag("FILE", parse=_existing_file, record=bool), sticky=False),
    ] = None
    headers: Annotated[
        dict[str, str] | None,
        doc("HTTP headers for the origin of the next page that is loaded, and for no other."),
        Option(
            flag=Flag("'NAME: VALUE'", "--header", read_header, record=lambda _: None), check=_check_headers
        ),
    ] = None
    header_hosts: Annotated[
        list[str] | None,
        doc("The hosts that get the headers, in place of the page's origin. `*` stands for any text."),
        Option(
            _headers_for_all, Flag("GLOB", "--header-host"), check=lambda globs: [*map(read_host_glob, globs)]
        ),
    ] = None
    user_agent: Annotated[str | None, doc("Overrides the browser's or the device's."), Option(_identity)] = (
        None
    )
    block: Annotated[
        list[str] | None,
        doc("URLs not to load. `*` stands for any text."),
        Option(flag=Flag("GLOB", record=lambda globs: globs or [])),
    ] = None
    routes: Annotated[
        FilePath | Routes | None,
        doc("Answers to mock, requests to delay or abort: a list of routes, or a JSON file with one."),
        Option(flag=Flag("FILE", parse=_existing_file)),
    ] = None
    archive: Annotated[
        FilePath | None,
        doc("Answer requests from this HAR file, WARC file or dataset, and fetch nothing else."),
        Option(_no_webrtc, Flag("PATH"), of_context=True),
    ] = None
    live: Annotated[
        list[Annotated[str, Meta(min_length=1)]] | None,
        doc("URLs that go to the network in spite of the archive. `*` stands for any text."),
        Option(flag=Flag("GLOB")),
    ] = None
    hide: Annotated[
        list[Selector] | None,
        doc("CSS selectors of elements to hide."),
        Option(_hiding, Flag("CSS", record=lambda selectors: selectors or []), holds_selectors=True),
    ] = None
    uncover: Annotated[
        bool | None,
        doc("Hide consent banners and their backdrops, and lift the scroll lock. It clicks nothing."),
        Option(_uncovering, Flag()),
    ] = None
    dialogs: Annotated[
        Literal["accept", "dismiss", "leave"] | None,
        doc("What to do with every dialog. By default a confirm or a prompt is dismissed."),
        Option(flag=Flag()),
    ] = None
    downloads: Annotated[
        Literal["keep", "deny"] | None, doc("What to do with a download. By default `keep`."), Option()
    ] = None
    color_scheme: Annotated[
        Literal["light", "dark"] | None, doc("The colours that the user prefers."), Option(_media, Flag())
    ] = None
    reduced_motion: Annotated[bool | None, doc("Ask pages for less motion."), Option(_media, Flag())] = None
    locale: Annotated[
        str | None,
        doc("The language and formats, such as `de-DE`."),
        Option(_identity, Flag("TAG"), _check_locale),
    ] = None
    timezone: Annotated[str | None, doc("Such as `Asia/Tokyo`."), Option(_timezone, Flag("NAME"))] = None
    clock: Annotated[
        str | None,
        doc("`Date` starts at this ISO 8601 time in each document, and `Math.random` is seeded."),
        Option(_clock, Flag("TIME"), _moment),
    ] = None
    geolocation: Annotated[
        Geolocation | None,
        doc("The position that pages are given, without asking."),
        Option(_position, Flag("LAT,LON", parse=_read_position, record=msgspec.to_builtins)),
    ] = None
    permissions: Annotated[
        list[str] | None,
        doc("What pages may use without asking, such as `notifications` or `clipboard-read`."),
        Option(flag=Flag("NAME", "--permission"), check=_check_permissions),
    ] = None
    http_auth: Annotated[
        HttpAuth | None,
        doc("A login that answers one origin's HTTP challenges."),
        Option(flag=Flag("USER:PASSWORD", record=lambda login: login and True)),
    ] = None
    insecure: Annotated[bool | None, doc("Accept bad certificates."), Option(_certificates, Flag())] = None
    proxy: Annotated[
        str | None,
        doc("An HTTP or SOCKS proxy for all requests. An HTTP one's URL may hold a login."),
        Option(
            flag=Flag("URL", record=lambda url: url and read_proxy(url).server),
            check=read_proxy,
            of_context=True,
        ),
    ] = None
    public_only: Annotated[
        bool | None,
        doc("Reach only public addresses, and no file."),
        Option(_no_webrtc, Flag(), of_context=True),
    ] = None
    allow_hosts: Annotated[
        list[str] | None,
        doc("Private hosts that stay within reach when only public ones are. `*` stands for any text."),
        Option(
            flag=Flag("HOST[:PORT]", "--allow-host"),
            check=lambda hosts: [*map(read_allowed_host, hosts)],
            of_context=True,
        ),
    ] = None
    allow_folders: Annotated[
        list[Annotated[str, Meta(pattern=r"^/[^\x00]*$")]] | None,
        doc("Load and upload only files in these folders, and the session's own captures and downloads."),
        Option(),
    ] = None
    network: Annotated[
        str | None,
        doc(f"Slow the network: {', '.join(NETWORKS)}, or MS/KBPS_DOWN/KBPS_UP."),
        Option(_slow_network, Flag("PRESET"), find_network),
    ] = None
    cpu_slowdown: Annotated[
        Annotated[float, Meta(ge=1, le=50)] | None,
        doc("Make the CPU this many times slower."),
        Option(_slow_cpu, Flag("N")),
    ] = None
    bodies: Annotated[
        bool | None, doc("Keep response bodies, for `request` and HAR."), Option(flag=Flag())
    ] = None
    secret_values: Annotated[
        Annotated[list[str], Meta(max_length=1_000)] | None,
        doc("Texts to keep out of every file, as a typed password is."),
        Option(sticky=False),
    ] = None
    rewind: Annotated[
        Annotated[float, Meta(ge=0, le=600)] | None,
        doc("Seconds of activity to keep for `rewind.save`, response bodies too. 0 turns it off."),
        Option(),
    ] = None

    def __post_init__(self) -> None:
        for each in OPTIONS:
            if each.option.check and (value := getattr(self, each.name)):
                try:
                    each.option.check(value)
                except ValueError as error:
                    named = f"`{each.wire_name}`"
                    raise ValueError(error if named in str(error) else f"{named}: {error}") from None
        if self.proxy and self.public_only:
            raise ValueError("`publicOnly` cannot work with `proxy`, which would choose the addresses itself")
        if self.proxy and self.archive:
            raise ValueError("`archive` cannot work with `proxy`, since capd is then the page's proxy itself")

    def route_list(self) -> list[Route]:
        """The daemon reads a file of routes as soon as it gets the operation."""
        assert not isinstance(self.routes, str)
        return self.routes or []

    def merged_with(self, new: "Open") -> "Open":
        """Return the options as they stand after `new`. A new device brings its own size."""
        sticky = [each.name for each in OPTIONS if each.option.sticky]
        values = {name: getattr(self if getattr(new, name) is None else new, name) for name in sticky}
        if new.device is not None:
            values["viewport"] = new.viewport
        merged = Open(**values)
        if new.scale:
            size = merged.screen() or Viewport(width=DEFAULT_SIZE[0], height=DEFAULT_SIZE[1])
            merged.viewport = msgspec.structs.replace(size, scale=new.scale)
        return merged

    def keeps_headers_of(self, old: "Open") -> bool:
        """Tell whether no `open` has named them since. Equal ones, set again, are for the next page."""
        return self.headers is old.headers and (self.header_hosts or []) == (old.header_hosts or [])

    def screen(self) -> Viewport | None:
        """Return the viewport, with what it leaves out taken from the device."""
        device = find_device(self.device) if self.device else None
        if (size := self.viewport or device) is None:
            return None
        mobile = size.mobile if size.mobile is not None else bool(device and device.mobile)
        scale = size.scale or (device.scale if device else 1)
        return Viewport(width=size.width, height=size.height, scale=scale, mobile=mobile)

    def has_touch(self) -> bool:
        return bool((viewport := self.screen()) and viewport.mobile)

    def spooled_domains(self) -> set[str]:
        return set(DEFAULT_DOMAINS if self.domains is None else self.domains)


OPTIONS = declared_in(Open)
SHARED_OPTIONS = tuple(each for each in OPTIONS if each.option.flag)


def take_login(url: str) -> tuple[str, HttpAuth | None]:
    """Split a URL into itself without a login, and that login for its origin."""
    bare, login = without_login(url)
    if login is None or not bare.lower().startswith("http"):
        return bare, None
    return bare, HttpAuth(username=login[0], password=login[1], origin=bare)
