"""Talking to the daemon's socket with no client in between, and making Chrome send events."""

import json
import socket


class Wire:
    def __init__(self, home):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(home.socket))
        self.socket.settimeout(60)
        self._lines = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._lines.close()
        self.socket.close()

    def send(self, request):
        self.socket.sendall((request if isinstance(request, bytes) else json.dumps(request).encode()) + b"\n")

    def receive(self):
        """The next line, or None at the end."""
        line = self._lines.readline()
        return json.loads(line) if line.endswith(b"\n") else None

    def ask(self, request):
        self.send(request)
        return self.receive()

    def run(self, *operations, **fields):
        return self.ask({"operations": operations, **fields})


def bind_emit(client):
    """Give the session's page `emit(text)`, which becomes a Runtime.bindingCalled event."""
    session_id = client.open()["sessionId"]
    client.command("Runtime.addBinding", {"name": "emit"}, session_id=session_id)
    return session_id


def emitting(count, size=200):
    return f"for (let i = 0; i < {count}; i++) emit(String(i).padEnd({size}))"
