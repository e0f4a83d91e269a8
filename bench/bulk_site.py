"""The pages that the bulk benchmarks capture, and their servers."""

import queue
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path

import trio

DOCS = Path("/usr/share/doc/python3.11/html")
CASES = Path(__file__).parents[1] / "tests" / "cases"

_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    types {{ text/html html; text/css css; text/javascript js; image/png png; image/svg+xml svg; }}
    access_log off; sendfile on; tcp_nopush on; keepalive_requests 100000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root {root}; {more} }}
}}
"""
_PORTS = 60
_PAGE = "<!doctype html><title>NUMBER</title><link rel=stylesheet href=NUMBER.css><h1>Page NUMBER</h1>"
_SQUARE = '<svg xmlns="http://www.w3.org/2000/svg"><rect width="200" height="100" fill="teal"/></svg>'
# By suffix: the seconds until the answer, its type and its body.
_DISTANT = {
    "html": (
        0.6,
        "text/html",
        _PAGE + "<img src=NUMBER.svg>" + "<p>Some words of a paragraph on a light page." * 20,
    ),
    "css": (0.3, "text/css", "body { font-family: sans-serif; margin: 2em }"),
    "svg": (0.4, "image/svg+xml", _SQUARE),
}


@contextmanager
def nginx(root, more=""):
    """Yields the address at which `root` is served. `more` is more of the server's configuration."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(_CONFIG.format(port=port, root=root, more=more))
        with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
            try:
                while not _is_listening(port):
                    assert server.poll() is None, "nginx did not start"
                    time.sleep(0.02)
                yield f"http://127.0.0.1:{port}"
            finally:
                server.terminate()


@contextmanager
def distant_pages(count):
    """Yields the URLs of light pages that answer as the web does, each with a style and an image of its own.

    They are spread over many ports, since Chrome opens only six connections to each.
    """

    async def answer(stream):
        with suppress(trio.BrokenResourceError):
            async for request in stream:
                number, _, suffix = request.split()[1].decode()[1:].partition(".")
                seconds, content_type, body = _DISTANT.get(suffix, (0, "image/x-icon", ""))
                await trio.sleep(seconds)
                body = body.replace("NUMBER", number)
                head = f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\nContent-Length: {len(body)}"
                await stream.send_all(f"{head}\r\n\r\n{body}".encode())

    async def serve():
        listeners = [(await trio.open_tcp_listeners(0, host="127.0.0.1"))[0] for _ in range(_PORTS)]
        async with trio.open_nursery() as nursery:
            nursery.start_soon(trio.serve_listeners, answer, listeners)
            ports.put([listener.socket.getsockname()[1] for listener in listeners])
            await trio.to_thread.run_sync(done.wait)
            nursery.cancel_scope.cancel()

    ports, done = queue.Queue(), threading.Event()
    threading.Thread(target=trio.run, args=[serve], daemon=True).start()
    try:
        yield [f"http://127.0.0.1:{port}/{n}.html" for n, port in zip(range(count), cycle(ports.get()))]
    finally:
        done.set()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def documentation(address, count):
    """Pages from all over the documentation, evenly spaced."""
    pages = sorted(DOCS.rglob("*.html"))
    return [f"{address}/{pages[n * len(pages) // count].relative_to(DOCS)}" for n in range(count)]


@contextmanager
def workspace(urls):
    """Yields a list's file and an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "urls.txt").write_text("".join(f"{url}\n" for url in urls))
        Path(folder, "out").mkdir()
        yield Path(folder, "urls.txt"), Path(folder, "out")


def capd_bulk(urls, out, *flags):
    return [sys.executable, "-m", "capd", "bulk", urls, "-o", out, *flags]
