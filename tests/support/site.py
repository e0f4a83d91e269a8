"""A loopback web server for the pages in tests/cases, real documentation, and pages made on the spot."""

import ssl
import sys
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

CASES = Path(__file__).parents[1] / "cases"
DOCS = Path("/usr/share/doc/python3.11/html")

GREEN_SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="100" height="100">
<rect width="100" height="100" fill="#0f0"/></svg>"""
# The page holds its resolver, since Chrome may collect a promise that nothing can resolve.
ENDLESS_PROMISE = "new Promise(resolve => self.resolveEndless = resolve)"


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, url = self.server.site, urlsplit(self.path)
        self.query = {name: values[0] for name, values in parse_qs(url.query).items()}
        site.requests.append((self.path, self.headers))
        if route := site.routes.get(url.path):
            route(self)
        else:
            super().do_GET()

    do_POST = do_GET

    def do_CONNECT(self):
        self.server.site.routes.get("CONNECT", lambda request: request.send_error(501))(self)

    def reply(self, body="", status=200, headers=None, content_type="text/html; charset=utf-8"):
        body = body.encode() if isinstance(body, str) else body
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(status)
        for name, value in {
            "Content-Type": content_type,
            "Content-Length": len(body),
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLError):
            super().handle_error(request, client_address)


class Site:
    """`routes` maps a path to a function of the request's handler. `requests` lists (path, headers)."""

    def __init__(self, port):
        self.port = port
        self.requests = []
        self.closing = threading.Event()
        self.routes = {
            "/never": lambda request: self.closing.wait(),
            "/stream": self._stream,
            "/green.svg": self._green,
            "/status": lambda request: request.reply(
                request.query.get("body", ""), int(request.query["code"])
            ),
            "/favicon.ico": lambda request: request.reply(status=204),
        }

    def url(self, path, host="127.0.0.1"):
        """With `host="localhost"` it is another site, so a frame of it gets another process."""
        return f"http://{host}:{self.port}/{path.lstrip('/')}"

    def page(self, html, host="127.0.0.1", **reply):
        """The URL of a new page."""
        path = f"/{uuid.uuid4().hex[:12]}.html"
        self.routes[path] = lambda request: request.reply(f"<!doctype html>{html}", **reply)
        return self.url(path, host)

    def _green(self, request):
        time.sleep(float(request.query.get("seconds", 0.1)))
        request.reply(GREEN_SVG, content_type="image/svg+xml")

    def _stream(self, request):
        request.send_response(200)
        request.send_header("Content-Type", "text/event-stream")
        request.end_headers()
        with suppress(ConnectionError):
            while not self.closing.wait(0.1):
                request.wfile.write(b"data: tick\n\n")


@contextmanager
def serving(folder, tls=None):
    with Server(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.site = Site(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.site.closing.set()
            server.shutdown()
