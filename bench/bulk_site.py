"""The pages that the bulk benchmarks capture, served by nginx."""

import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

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
def slow_nginx(root, seconds):
    """The same, but each page is held back. Its styles, scripts and pictures are not."""

    class Pause(BaseHTTPRequestHandler):
        def do_GET(self):
            time.sleep(seconds)
            self.wfile.write(b"HTTP/1.0 204 No Content\r\n\r\n")

    with ThreadingHTTPServer(("127.0.0.1", 0), Pause) as pause:
        threading.Thread(target=pause.serve_forever, daemon=True).start()
        more = (
            "location ~ html$ { auth_request /pause; } "
            f"location = /pause {{ proxy_pass http://127.0.0.1:{pause.server_port}; }}"
        )
        try:
            with nginx(root, more) as address:
                yield address
        finally:
            pause.shutdown()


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
