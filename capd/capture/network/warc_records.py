"""An exchange as records of WARC 1.1, without cookies or credentials.

Chrome gives a body with its `Content-Encoding` undone, so the headers that describe it are rewritten.
"""

import io
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import IO, Any
from urllib.parse import urlsplit

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from ... import __version__
from ...page.bodies import posted_bytes
from ...page.exchanges import Exchange
from ...wire import Json
from ...wire.urls import without_login
from ..credentials import CREDENTIAL_NAME

_Headers = list[tuple[str, str]]

_PASSWORD_FIELD = re.compile(
    rb"""(?:passw(?:or)?d|\bpwd|\bpass|secret|token)\w{0,20}(?:%5D|\])?(?:=|"\s?:|"\r\n)""", re.I
)
_OF_THE_TRANSFER = ("content-encoding", "transfer-encoding", "content-length")
_OF_THE_ENCODED_BYTES = ("content-md5", "digest", "content-digest", "repr-digest")
_NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"


class Archive:
    """`private_headers` are left out, as are those whose names speak of a credential."""

    def __init__(self, file: IO[bytes], private_headers: Iterable[str]) -> None:
        self._writer = WARCWriter(file, gzip=True, warc_version="1.1")
        self._private = {name.lower() for name in private_headers}
        self._stored: dict[str, tuple[str, str]] = {}  # by URL: the digest and the date of a whole response
        about = {"software": f"capd/{__version__}", "format": "WARC File Format 1.1"}
        self._writer.write_record(self._writer.create_warcinfo_record("", about))

    def has(self, url: str) -> bool:
        return url in self._stored

    def add(self, exchange: Exchange, body: bytes | None) -> None:
        """Write a request, and its response if it got one. With no `body`, that is marked as truncated."""
        request = self._request(exchange)
        if exchange.response is None:
            self._writer.write_record(request)
        elif exchange.http_status == 304 and self.has(exchange.url):
            self._writer.write_request_response_pair(request, self._revisit(exchange))
        else:
            response = self._response(exchange, exchange.response, body)
            self._writer.write_request_response_pair(request, response)
            if body is not None and exchange.request["method"] == "GET" and exchange.http_status != 304:
                self._stored[exchange.url] = response.rec_headers["WARC-Payload-Digest"], _date(exchange)

    def _request(self, exchange: Exchange) -> Any:
        parts, posted = urlsplit(_address(exchange)), posted_bytes(exchange)
        if posted and _PASSWORD_FIELD.search(posted):
            posted = None
        headers = _without(self._headers(exchange.request), "host", *_OF_THE_TRANSFER[1:])
        headers.insert(0, ("Host", parts.netloc))
        fields = {}
        if exchange.request.get("hasPostData"):
            headers.append(("Content-Length", str(len(posted or b""))))
            fields = {"WARC-Truncated": "unspecified"} if posted is None else {}
        target = _address(exchange).removeprefix(f"{parts.scheme}://{parts.netloc}")
        head = StatusAndHeaders(
            f"{exchange.request['method']} {target} HTTP/1.1", headers, is_http_request=True
        )
        return self._record("request", exchange, head, posted or b"", fields)

    def _response(self, exchange: Exchange, response: Json, body: bytes | None) -> Any:
        headers = self._headers(response)
        if exchange.request["method"] != "HEAD":
            was_encoded = any(name.lower() == "content-encoding" for name, _ in headers)
            headers = _without(headers, *_OF_THE_TRANSFER, *(_OF_THE_ENCODED_BYTES if was_encoded else ()))
            headers.append(("Content-Length", str(len(body or b""))))
        reason = response.get("statusText", "").encode("ascii", "ignore").decode()
        head = StatusAndHeaders(f"{response['status']} {reason}", headers, protocol="HTTP/1.1")
        fields = {"WARC-IP-Address": response.get("remoteIPAddress", "").strip("[]")}
        if body is None:
            cause = "disconnect" if exchange.error else "length" if exchange.finished else "time"
            fields["WARC-Truncated"] = cause
        return self._record("response", exchange, head, body or b"", fields)

    def _revisit(self, exchange: Exchange) -> Any:
        """Point to the response that the server said had not changed."""
        url, (digest, date) = _address(exchange), self._stored[exchange.url]
        record = self._writer.create_revisit_record(
            url, digest, url, date, warc_headers_dict={"WARC-Date": _date(exchange)}
        )
        record.rec_headers.replace_header("WARC-Profile", _NOT_MODIFIED)
        return record

    def _record(
        self, kind: str, exchange: Exchange, head: StatusAndHeaders, payload: bytes, fields: dict[str, str]
    ) -> Any:
        return self._writer.create_warc_record(
            _address(exchange),
            kind,
            payload=io.BytesIO(payload),
            length=len(payload),
            http_headers=head,
            warc_headers_dict={"WARC-Date": _date(exchange), **{k: v for k, v in fields.items() if v}},
        )

    def _headers(self, message: Json) -> _Headers:
        """Return the headers that may be kept. Chrome joins the values of a repeated one with line breaks."""
        return [
            (name, without_login(line)[0])
            for name, value in message.get("headers", {}).items()
            if name.isascii()
            and name[:1] != ":"
            and name.lower() not in self._private
            and not CREDENTIAL_NAME.search(name)
            for line in value.split("\n")
        ]


def _without(headers: _Headers, *names: str) -> _Headers:
    return [(name, value) for name, value in headers if name.lower() not in names]


def _address(exchange: Exchange) -> str:
    return without_login(exchange.url)[0].partition("#")[0]


def _date(exchange: Exchange) -> str:
    return datetime.fromtimestamp(exchange.wall_time, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
