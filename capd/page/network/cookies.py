"""Reads `Set-Cookie`, for the answers whose cookies Chrome would give to the stand-in's address. No I/O."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from ...wire import Json

_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None"}


def cookie_of(line: str, url: str, sent_at: float) -> Json | None:
    """Return the parameters of `Network.setCookie`. The cookie has as long to live as when it was sent."""
    pair, *rest = line.split(";")
    name, equals, value = (part.strip() for part in pair.partition("="))
    attributes = {
        key.strip().lower(): text.strip() for key, _, text in (each.partition("=") for each in rest)
    }
    address, path = urlsplit(url), attributes.get("path", "")
    cookie: Json = {
        "name": name if equals else "",
        "value": value if equals else name,
        "url": url,
        "path": path if path.startswith("/") else address.path.rpartition("/")[0] or "/",
        "secure": "secure" in attributes,
        "httpOnly": "httponly" in attributes,
    }
    if domain := attributes.get("domain", "").lower().removeprefix("."):
        if not f".{address.hostname}".endswith(f".{domain}"):
            return None
        cookie["domain"] = f".{domain}"
    if same_site := _SAME_SITE.get(attributes.get("samesite", "").lower()):
        cookie["sameSite"] = same_site
    if (seconds := _lifetime(attributes, sent_at or time.time())) is not None:
        cookie["expires"] = time.time() + seconds if seconds > 0 else 1
    return cookie


def _lifetime(attributes: dict[str, str], sent_at: float) -> float | None:
    with suppress(KeyError, ValueError, OverflowError):
        return float(int(attributes["max-age"]))
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(attributes["expires"]).timestamp() - sent_at
    return None
