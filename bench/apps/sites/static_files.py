"""Serves `static/`, with the installed packages at /node_modules. It refuses a POST, and logs why."""

import json
import sys
import uuid
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self):
        refusal = json.dumps({"error": "a gauge needs a name", "ticket": uuid.uuid4().hex}).encode()
        Path("refusal.json").write_bytes(refusal)
        self.send_response(422)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(refusal)))
        self.end_headers()
        self.wfile.write(refusal)


home, port = sys.argv[1:]
Path("static/node_modules").symlink_to(Path(home, "node_modules"))
ThreadingHTTPServer.request_queue_size = 128
ThreadingHTTPServer(("127.0.0.1", int(port)), partial(Handler, directory="static")).serve_forever()
