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
    socket_is_named: bool = False  # by the user, so that no other socket will do

    @property
    def trust(self) -> Path:
        return self.config.with_name("trust.json")

    @property
    def failed_browsers(self) -> Path:
        """The record of them, which the daemons of jobs and projects share."""
        return self.profiles.with_name("browsers.json")

    @property
    def socket_link(self) -> Path:
        return self.state / "socket"

    def linked_socket(self) -> Path | None:
        """Where the latest daemon with this state folder listened."""
        try:
            return self.socket_link.readlink()
        except OSError:
            return None

    def of_project(self, root: Path) -> "Places":
        """The places of a project's daemon. It shares only the user's settings and profiles."""
        name = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
        state = self.state / "projects" / name
        socket = self.socket.with_name(f"{name}.sock")
        return self._replace(socket=socket, spool=state / "spool", state=state, project=root)


def home_places(home: Path) -> Places:
    home = home.expanduser()
    home = home if home.is_absolute() else home.resolve()  # so that it does not lead through this folder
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
    if (socket := socket or os.environ.get("CAPD_SOCKET")) and Path(socket).absolute() != places.socket:
        places = places._replace(socket=Path(socket).absolute(), socket_is_named=True)
    return places
