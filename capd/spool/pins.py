"""Who holds which files. A file that several hold counts once.

Each owner also has a `.pins` file, so that its pins outlive a daemon that is killed. Its first line is the
owner's name as JSON, and each further line is a file's name as JSON.
"""

from collections.abc import Hashable
from contextlib import suppress

import msgspec

from .files import File
from .folder import Folder
from .segment import Segment

_NAMELESS = ""  # Any owner but a name ends with its daemon, so their pins can only expire.


class Pins:
    def __init__(self, folder: Folder) -> None:
        self.bytes = 0
        self.record_bytes = 0
        self.by_owner: dict[Hashable, set[File]] = {}
        self._folder = folder
        self._records: dict[Hashable, list[File]] = {}

    def add(self, owner: Hashable, file: File) -> bool:
        """False if `owner` held it already."""
        held = self.by_owner.setdefault(owner, set())
        if file in held:
            return False
        held.add(file)
        if not file.pins:
            self.bytes += file.size
        file.pins += 1
        return True

    def record_of(self, owner: Hashable, files: list[File]) -> bytes:
        """What `record` must be given to put these pins on disk."""
        heading = [] if owner in self._records else [owner if isinstance(owner, str) else _NAMELESS]
        return msgspec.json.Encoder().encode_lines([*heading, *(file.path.name for file in files)])

    def record(self, owner: Hashable, data: bytes) -> None:
        """If this fails the pins still hold, but only for as long as this daemon runs."""
        with suppress(OSError):
            if owner in self._records:
                self.record_bytes += len(data)
                self._folder.extend(self._records[owner][-1], data)
            else:
                self._records[owner] = [self._folder.write_new("client", ".pins", data)]
                self.record_bytes += len(data)

    def release(self, owner: Hashable) -> None:
        """Drop the pins of `owner`, and delete what was kept only for it."""
        for record in self._records.pop(owner, ()):
            self.record_bytes -= record.size
            self._folder.remove(record)
        for file in self.by_owner.pop(owner, ()):
            file.pins -= 1
            if not file.pins:
                self.bytes -= file.size
                if not isinstance(file, Segment) or not file.chunks:
                    self._folder.remove(file)

    def recover(self) -> None:
        """Take up the pins that a killed daemon had recorded."""
        folder = self._folder
        files = {file.path.name: file for file in (*folder.segments, *folder.leftovers)}
        for record in [file for file in folder.leftovers if file.path.suffix == ".pins"]:
            try:
                whole_lines = record.path.read_bytes().rpartition(b"\n")[0]
                owner, *names = msgspec.json.Decoder(str).decode_lines(whole_lines)
            except ValueError:
                continue
            for name in files.keys() & names:
                self.add(owner, files[name])
            if owner in self.by_owner:
                self._records.setdefault(owner, []).append(record)
                self.record_bytes += record.size
        kept = {record for records in self._records.values() for record in records}
        folder.leftovers = [file for file in folder.leftovers if not file.pins and file not in kept]
