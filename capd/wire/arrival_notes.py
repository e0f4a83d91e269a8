"""The notes of `navigate` that say that a document is not what was asked for. No I/O."""

import posixpath
import re
from urllib.parse import parse_qsl, unquote, urlsplit

from .errors import is_error_status
from .excerpts import excerpt
from .notes import Note
from .remedies import Remedy
from .urls import without_login

_LOGIN = re.compile(r"[^/]/(log|sign)[-_]?[io]n\b", re.IGNORECASE)
_GIVE_LOGIN = Remedy("auth", "give a login with {}")
_REFUSING_STATUSES = (401, 403, 429, 451, 503)
# A challenge can come with any status if one of these headers marks it.
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "x-datadome-cid", "x-dd-b")
_WALL_WORDS = re.compile(
    r"just a moment|attention required|checking (if the site connection|your browser)"
    r"|access denied(?=[\s\S]*(reference|ray id|incident|firewall|ip address))"
    r"|(verify|verifying|confirm|prove)( that)? you( a|')re (a )?(human|not a (ro)?bot)|are you a (ro)?bot"
    r"|human verification|security checkpoint|unusual traffic|pardon our interruption|press (&|and) hold"
    r"|(you have|you've|request( has| was)?)( been)? blocked|access to this page has been denied"
    r"|(^\s*|[.!,] |please )(complete|solve|enter|pass) (the|this) (re|h)?captcha|^captcha( required)?\s*$"
    r"|enable javascript and cookies|automated (access|requests|queries)|not a (ro)?bot",
    re.IGNORECASE | re.MULTILINE,
)
_WALL_CODE = re.compile(r"cf[-_]chl|cf-error-details|captcha-delivery|px-captcha|_Incapsula_Resource|awswaf")
_PUZZLE = re.compile(r"class=.(cf-turnstile|[gh]-(re)?captcha)")
_OWN_FORM = re.compile(r"<input[^>]{0,300}type=.(password|email)")
_LONGEST_WALL = 1500  # in characters of text


def redirected(asked_for: str, fetched_from: str, url: str) -> list[Note]:
    """A script may rewrite its page's `url` without leaving it. That counts only if it goes to a login."""
    if not asked_for.lower().startswith(("http:", "https:", "file:")):
        return []
    wants_login = bool(_LOGIN.search(url)) and not _LOGIN.search(asked_for)
    if not wants_login and _place(asked_for) in (_place(fetched_from), _place(url)):
        return []
    cause = f"the page is {excerpt(without_login(url)[0])}, not the one asked for"
    return [Note("REDIRECTED", cause, (_GIVE_LOGIN,) if wants_login else ())]


def http_error(status: int | None) -> list[Note]:
    if not is_error_status(status):
        return []
    remedies = (Remedy("httpAuth", "answer it with {}"), _GIVE_LOGIN) if status == 401 else ()
    return [Note("HTTP_ERROR", f"the page answered with HTTP {status}", remedies)]


def may_be_wall(status: int | None, headers: dict[str, str]) -> bool:
    return status in _REFUSING_STATUSES or any(name in headers for name in _CHALLENGE_HEADERS)


def wall(status: int | None, text: str, html: str) -> list[Note]:
    """Judge a document for which `may_be_wall` holds, by its title and text, and by its source."""
    marker = _WALL_CODE.search(html)
    # A site's own page may speak of such things, or guard its login with a puzzle.
    if len(text) <= _LONGEST_WALL and not _OWN_FORM.search(html):
        marker = _WALL_WORDS.search(text) or marker or _PUZZLE.search(html)
    if not marker:
        return []
    cause = f"this is a bot check or a block page (HTTP {status}, {marker[0]!r})"
    return [
        Note("WALL", cause, (Remedy("auth", "ask the site's owner for access, or give a login with {}"),))
    ]


def _place(url: str) -> object:
    """Reduce a URL to what tells one page from another: no scheme, `www.`, last `/` or fragment."""
    try:
        parts = urlsplit(re.sub(r"[\t\r\n]", "", url.strip()).replace("\\", "/"))
        host = ".".join(map(_readable, (parts.hostname or "").split("."))).removeprefix("www.").rstrip(".")
        port = None if parts.port in (80, 443) else parts.port
    except ValueError:
        return url
    path = posixpath.normpath("/" + unquote(parts.path).lstrip("/"))
    return host, port, path, sorted(parse_qsl(parts.query, keep_blank_values=True))


def _readable(label: str) -> str:
    return label[4:].encode().decode("punycode") if label.startswith("xn--") else label
