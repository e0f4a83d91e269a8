"""Serves `static/`, with the installed packages at /node_modules."""

import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

home, port = sys.argv[1:]
Path("static/node_modules").symlink_to(Path(home, "node_modules"))
ThreadingHTTPServer.request_queue_size = 128
ThreadingHTTPServer(
    ("127.0.0.1", int(port)), partial(SimpleHTTPRequestHandler, directory="static")
).serve_forever()
