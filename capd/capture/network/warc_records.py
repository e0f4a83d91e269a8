"""An exchange as records of WARC 1.1.

Chrome gives a body with its `Content-Encoding` undone, so the headers that describe it are rewritten.
"""

import io
from datetime import UTC, datetime
from typing import IO, Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from ... import __version__
from ...page.network.archive.entries import Headers, without
from ...page.network.archive.warc import WIRE_BYTES
from ...page.network.bodies import posted_bytes
from ...page.network.exchanges import Exchange
from ...secrets.redaction import Redactor
from ...wire import Json
from ...wire.urls import without_login

_OF_THE_TRANSFER = ("content-encoding", "transfer-encoding", "content-length")
_OF_THE_ENCODED_BYTES = ("content-md5", "digest", "content-digest", "repr-digest")
_NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"


class Archive:
    def __init__(self, file: IO[bytes], redactor: Redactor) -> None:
        self._writer = WARCWriter(file, gzip=True, warc_version="1.1")
        self._redactor = redactor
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
        host, _, target = self._address(exchange).partition("://")[2].partition("/")
        if posted := posted_bytes(exchange.request):
            posted = self._redactor.posted(posted)
        headers = without(self._headers(exchange.request), "host", *_OF_THE_TRANSFER[1:])
        headers.insert(0, ("Host", host))
        fields = {}
        if exchange.request.get("hasPostData"):
            headers.append(("Content-Length", str(len(posted or b""))))
            fields = {"WARC-Truncated": "unspecified"} if posted is None else {}
        head = StatusAndHeaders(
            f"{exchange.request['method']} /{target} HTTP/1.1", headers, is_http_request=True
        )
        return self._record("request", exchange, head, posted or b"", fields)

    def _response(self, exchange: Exchange, response: Json, sent: bytes | None) -> Any:
        body = sent and self._redactor.body(sent)
        headers = self._headers(response)
        if exchange.request["method"] != "HEAD":
            differs = body != sent or any(name.lower() == "content-encoding" for name, _ in headers)
            headers = without(headers, *_OF_THE_TRANSFER, *(_OF_THE_ENCODED_BYTES if differs else ()))
            headers.append(("Content-Length", str(len(body or b""))))
        reason = self._redactor.text(response.get("statusText", "")).encode("ascii", "ignore").decode()
        head = StatusAndHeaders(f"{response['status']} {reason}", headers, protocol="HTTP/1.1")
        fields = {"WARC-IP-Address": response.get("remoteIPAddress", "").strip("[]")}
        fields |= {
            "WARC-Protocol": response.get("protocol", ""),
            WIRE_BYTES: str(int(exchange.wire_bytes or 0) or ""),
        }
        if body is None:
            cause = "disconnect" if exchange.error else "length" if exchange.finished else "time"
            fields["WARC-Truncated"] = cause
        return self._record("response", exchange, head, body or b"", fields)

    def _revisit(self, exchange: Exchange) -> Any:
        """Point to the response that the server said had not changed."""
        url, (digest, date) = self._address(exchange), self._stored[exchange.url]
        record = self._writer.create_revisit_record(
            url, digest, url, date, warc_headers_dict={"WARC-Date": _date(exchange)}
        )
        record.rec_headers.replace_header("WARC-Profile", _NOT_MODIFIED)
        return record

    def _record(
        self, kind: str, exchange: Exchange, head: StatusAndHeaders, payload: bytes, fields: dict[str, str]
    ) -> Any:
        return self._writer.create_warc_record(
            self._address(exchange),
            kind,
            payload=io.BytesIO(payload),
            length=len(payload),
            http_headers=head,
            warc_headers_dict={"WARC-Date": _date(exchange), **{k: v for k, v in fields.items() if v}},
        )

    def _headers(self, message: Json) -> Headers:
        """Return the headers that may be kept. Chrome joins the values of a repeated one with line breaks."""
        headers = self._redactor.redacted({"headers": message.get("headers", {})})["headers"]
        return [
            (name, line)
            for name, value in headers.items()
            if name.isascii() and name[:1] != ":"
            for line in value.split("\n")
        ]

    def _address(self, exchange: Exchange) -> str:
        return self._redactor.text(without_login(exchange.url)[0].partition("#")[0])


def _date(exchange: Exchange) -> str:
    return datetime.fromtimestamp(exchange.wall_time, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
