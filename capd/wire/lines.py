"""Cuts a byte stream into messages."""


class Splitter:
    """Takes chunks, gives whole messages. Each byte is searched once, however long its message."""

    def __init__(self, separator: bytes) -> None:
        self._separator = separator
        self._unfinished: list[bytes] = []

    def feed(self, chunk: bytes) -> list[bytes]:
        *messages, rest = chunk.split(self._separator)
        if messages and self._unfinished:
            messages[0] = b"".join([*self._unfinished, messages[0]])
            self._unfinished.clear()
        if rest:
            self._unfinished.append(rest)
        return messages
