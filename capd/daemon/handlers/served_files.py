"""The local files that an `open` would have served to pages: its archive, and those of its routes."""

from pathlib import Path

from ...page.network.interception import Rules
from ...page.network.local_files import LocalFiles
from ...wire.errors import CapdError
from ...wire.operations.opening import Open
from ...wire.routes import read_routes, require_servable, with_files_in


def take_files(operation: Open, folder: Path, session: Rules | None) -> None:
    """Make the paths absolute, read a file of routes, and refuse what the session may not load."""
    files, old = (session.files, session.options) if session else (LocalFiles(), Open())
    allowed = old.allow_folders if operation.allow_folders is None else operation.allow_folders
    if operation.archive:
        operation.archive = str(folder / operation.archive)
        files.require(operation.archive, allowed)
    try:
        if isinstance(operation.routes, str):
            files.require(str(folder / operation.routes), allowed)
            operation.routes = read_routes(folder / operation.routes)
        for route in (routes := with_files_in(folder, operation.route_list())):
            if route.file and route not in old.route_list():
                files.require(route.file, allowed)
                require_servable(Path(route.file))
    except (ValueError, OSError) as error:
        raise CapdError("BAD_REQUEST", f"`routes`: {error}") from None
    if routes:
        operation.routes = routes
