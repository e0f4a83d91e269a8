"""The daemon's view of the settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..settings.places import Places
from ..settings.values import Resolved, resolve
from ..wire.errors import CapdError


class Configuration:
    def __init__(self, places: Places, flags: Mapping[str, Any]) -> None:
        self.places = places
        self._flags = flags
        self.current = self.read()

    def read(self) -> Resolved:
        """What the files say now. `current` is what they said at the last launch."""
        return resolve(self.places, self._flags)

    def spool_quota(self) -> int | None:
        """None while the setting is invalid: falling back on the default could delete events."""
        return None if "spoolQuotaMiB" in self.current.errors else self.current.values.spool_quota_mi_b << 20

    def captures_folder(self) -> Path:
        settings = self.read() if "artifactDir" in self.current.errors else self.current
        if error := settings.errors.get("artifactDir"):
            raise CapdError("BAD_SETTING", error)
        return Path(settings.values.artifact_dir or self.places.captures)
