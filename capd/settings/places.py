"""Where a daemon keeps things."""

import hashlib
import os
import warnings
from pathlib import Path
from typing import NamedTuple

from .trust import nearest_project_file, trusted_root


class Places(NamedTuple):
    socket: Path
    spool: Path
    state: Path  # logs, caches, and the index of captures
    config: Path  # the user's settings
    profiles: Path
    captures: Path
    project: Path | None = None  # the trusted project whose daemon this is
    nearby_file: Path | None = None  # the nearest capd.toml, trusted or not

    @property
    def trust(self) -> Path:
        return self.config.with_name("trust.json")

    def of_project(self, root: Path) -> "Places":
        """A project shares the user's settings and profiles, and has the rest to itself."""
        name = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
        state = self.state / "projects" / name
        socket = self.socket.with_name(f"{name}.sock")
        return self._replace(socket=socket, spool=state / "spool", state=state, project=root)


def home_places(home: Path) -> Places:
    home = home.expanduser().absolute()
    return Places(
        home / "capd.sock", home / "spool", home, home / "config.toml", home / "profiles", home / "captures"
    )


def user_places() -> Places:
    if home := os.environ.get("CAPD_HOME"):
        return home_places(Path(home))
    import platformdirs

    folders = platformdirs.PlatformDirs("capd")
    with warnings.catch_warnings(action="ignore"):  # about a runtime folder that it had to replace
        runtime = folders.user_runtime_path
    return Places(
        socket=runtime / "capd.sock",
        spool=folders.user_state_path / "spool",
        state=folders.user_state_path,
        config=folders.user_config_path / "config.toml",
        profiles=folders.user_data_path / "profiles",
        captures=folders.user_downloads_path,
    )


def find_places(socket: str | os.PathLike[str] | None = None) -> Places:
    """The places of the daemon that serves this user in the current folder."""
    places = user_places()._replace(nearby_file=nearest_project_file())
    if root := trusted_root(places.trust):
        places = places.of_project(root)
    if socket := socket or os.environ.get("CAPD_SOCKET"):
        places = places._replace(socket=Path(socket).absolute())
    return places
