"""An exchange as an entry of HAR 1.2. No I/O. As in DevTools' own files, an added field starts with `_`."""

from datetime import UTC, datetime
from urllib.parse import urljoin

from ...page.network.archive.har import GIVEN_UP, NO_ANSWER
from ...page.network.bodies import Body, as_text, posted_bytes
from ...page.network.exchanges import Exchange
from ...secrets.redaction import query_string
from ...wire import Json

_UNKNOWN = -1
_VERSIONS = {"h2": "HTTP/2", "h3": "HTTP/3"}


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def entry(exchange: Exchange, body: Body | None = None) -> Json:
    response = exchange.response or {}
    protocol = response.get("protocol", "")
    version = _VERSIONS.get(protocol, protocol.upper())
    timings = _timings(exchange, response)
    optional = {
        "serverIPAddress": response.get("remoteIPAddress", "").strip("[]"),
        "connection": str(response.get("connectionId") or ""),
        "_fromCache": "memory" if exchange.from_cache else "disk" if response.get("fromDiskCache") else None,
        "comment": None if exchange.finished else "still under way when the file was written",
    }
    return {
        "startedDateTime": iso_time(exchange.wall_time),
        "time": round(sum(ms for phase, ms in timings.items() if phase != "ssl" and ms > 0), 3),
        "request": _request(exchange, version),
        "response": _response(exchange, response, version, body),
        "cache": {},
        "timings": timings,
        "_resourceType": exchange.kind.lower(),
        **{name: value for name, value in optional.items() if value},
    }


def _request(exchange: Exchange, version: str) -> Json:
    request = exchange.request
    headers = _headers(request)
    cookies = [pair for line in _values(headers, "cookie") for pair in line.split(";")]
    posted = posted_bytes(exchange.request)
    described = {
        "method": request["method"],
        "url": request["url"],
        "httpVersion": version,
        "cookies": [_pair(cookie) for cookie in cookies],
        "headers": headers,
        "queryString": query_string(request["url"]),
        "headersSize": _UNKNOWN,
        "bodySize": _UNKNOWN if request.get("hasPostData") else 0,
    }
    if posted is not None:
        text, encoding = as_text(posted)
        described["bodySize"] = len(posted)
        described["postData"] = {"mimeType": "".join(_values(headers, "content-type")[:1]), "text": text}
        if encoding:
            described["postData"]["_encoding"] = encoding
    elif sent := "".join(_values(headers, "content-length")[:1]):
        described["bodySize"] = int(sent)
    return described


def _response(exchange: Exchange, response: Json, version: str, body: Body | None) -> Json:
    headers = _headers(response)
    head = response.get("headersText")
    on_the_wire = exchange.wire_bytes
    if exchange.from_cache or response.get("fromDiskCache") or response.get("status") == 304:
        body_size = 0
    else:
        body_size = max(0, int(on_the_wire) - len(head)) if head and on_the_wire else _UNKNOWN
    location = _values(headers, "location")
    return {
        "status": response.get("status", 0),
        "statusText": response.get("statusText", ""),
        "httpVersion": version,
        "cookies": [_set_cookie(line) for line in _values(headers, "set-cookie")],
        "headers": headers,
        "content": _content(exchange, response.get("mimeType") or "x-unknown", body),
        "redirectURL": _resolved(exchange.url, location[0]) if location else "",
        "headersSize": len(head) if head else _UNKNOWN,
        "bodySize": body_size,
        "_transferSize": int(on_the_wire or 0),
        "_error": exchange.error,
    }


def _content(exchange: Exchange, mime_type: str, body: Body | None) -> Json:
    content: Json = {"size": exchange.body_bytes, "mimeType": mime_type}
    if (
        exchange.error
        and not (body and body.content)
        and (not exchange.response or exchange.error != GIVEN_UP)
    ):
        content["_file"] = NO_ANSWER
    if body is None:
        return content
    if body.content is None:
        return content | {"comment": f"No body: {body.missing}"}
    text, encoding = as_text(body.content)
    return content | {"size": len(body.content), "text": text} | ({"encoding": encoding} if encoding else {})


def _timings(exchange: Exchange, response: Json) -> dict[str, float]:
    """Each phase runs up to its mark, so together they are the whole time. `ssl` lies within `connect`."""
    total = max(0, exchange.last_heard - exchange.began) * 1000
    timing = None if exchange.from_cache else response.get("timing")
    phases: dict[str, float] = {"blocked": 0, "dns": _UNKNOWN, "connect": _UNKNOWN, "ssl": _UNKNOWN}
    if not timing:
        return phases | {"send": 0, "wait": round(total, 3), "receive": 0}
    queued = (timing["requestTime"] - exchange.began) * 1000
    first = next((timing[name] for name in ("dnsStart", "connectStart", "sendStart") if timing[name] >= 0), 0)
    marks = {
        "blocked": first,
        "dns": timing["dnsEnd"],
        "connect": timing["connectEnd"],
        "send": max(0, timing["sendEnd"]),
        "wait": max(0, timing["receiveHeadersEnd"]),
        "receive": max(0, total - queued),
    }
    reached = 0.0
    for phase, mark in marks.items():
        if mark >= 0:
            phases[phase] = round(max(0, queued + mark - reached), 3)
            reached += phases[phase]
    if timing["sslEnd"] >= 0:
        phases["ssl"] = min(phases["connect"], round(timing["sslEnd"] - timing["sslStart"], 3))
    return phases


def _headers(message: Json) -> list[Json]:
    """Chrome joins the values of a repeated header with line breaks."""
    headers = message.get("headers", {})
    return [{"name": name, "value": line} for name, value in headers.items() for line in value.split("\n")]


def _values(headers: list[Json], name: str) -> list[str]:
    return [header["value"] for header in headers if header["name"].lower() == name]


def _pair(text: str) -> Json:
    name, _, value = text.partition("=")
    return {"name": name.strip(), "value": value.strip()}


def _set_cookie(line: str) -> Json:
    cookie, *rest = map(_pair, line.split(";"))
    attributes = {each["name"].lower(): each["value"] for each in rest}
    cookie |= {name: attributes[name] for name in ("path", "domain") if name in attributes}
    return cookie | {"httpOnly": "httponly" in attributes, "secure": "secure" in attributes}


def _resolved(base: str, location: str) -> str:
    try:
        return urljoin(base, location)
    except ValueError:
        return location
