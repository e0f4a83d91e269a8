"""A method for each managed operation, written once for both clients."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from ..wire import Json
from ..wire.devices import read_size
from .core import PathLike

Result = TypeVar("Result")
Recording = TypeVar("Recording")

_SAVE_MS = 300_000  # ten minutes of video take a while to encode
_LISTS = (
    *("mask", "domains", "header_hosts", "block", "live"),
    *("hide", "permissions", "allow_hosts", "allow_folders", "secret_values"),
)


def with_lists(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Take one string for a list of one, in the options of `open` and `screenshot`."""
    return {
        name: [value] if name in _LISTS and isinstance(value, str) else value
        for name, value in fields.items()
    }


def operation(kind: str, **fields: Any) -> Json:
    return {"kind": kind} | {camel(name): value for name, value in fields.items() if value is not None}


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join("MiB" if word == "mib" else word.capitalize() for word in rest)


class Methods(ABC, Generic[Result, Recording]):
    """Each method returns its operation's result. Keywords are the operation's fields, in snake_case."""

    @abstractmethod
    def _one(self, operation: Json) -> Result: ...

    @abstractmethod
    def _recording(self, start: Json, stop: Json) -> Recording: ...

    @abstractmethod
    def _saving_on_failure(self, start: Json, save: Json) -> Recording: ...

    def command(self, method: str, params: Mapping[str, Any] | None = None, **fields: Any) -> Result:
        return self._one(operation("command", method=method, params=params, **fields))

    def wait(self, **fields: Any) -> Result:
        return self._one(operation("wait", **fields))

    def replay(self, replay_from: str | int = 0, **fields: Any) -> Result:
        return self._one(operation("replay", replay_from=replay_from, **fields))

    def requests(self, replay_from: str | int = 0, **fields: Any) -> Result:
        return self._one(operation("requests", replay_from=replay_from, **fields))

    def request(self, request_id: str, **fields: Any) -> Result:
        return self._one(operation("request", request_id=request_id, **fields))

    def tabs(self, **fields: Any) -> Result:
        return self._one(operation("tabs", **fields))

    def tab_select(self, tab: int, **fields: Any) -> Result:
        return self._one(operation("tab.select", tab=tab, **fields))

    def tab_close(self, tab: int | None = None, **fields: Any) -> Result:
        return self._one(operation("tab.close", tab=tab, **fields))

    def open(self, **fields: Any) -> Result:
        if isinstance(size := fields.get("viewport"), str | tuple):
            width, height = read_size(size) if isinstance(size, str) else size
            fields["viewport"] = {"width": width, "height": height}
        return self._one(operation("open", **with_lists(fields)))

    def navigate(self, url: str, **fields: Any) -> Result:
        return self._one(operation("navigate", url=url, **fields))

    def back(self, **fields: Any) -> Result:
        return self._one(operation("back", **fields))

    def reload(self, **fields: Any) -> Result:
        return self._one(operation("reload", **fields))

    def eval(self, expression: str, **fields: Any) -> Result:
        return self._one(operation("eval", expression=expression, **fields))

    def snapshot(self, selector: str | None = None, **fields: Any) -> Result:
        return self._one(operation("snapshot", selector=selector, **fields))

    def click(self, selector: str | None = None, **fields: Any) -> Result:
        return self._one(operation("click", selector=selector, **fields))

    def hover(self, selector: str, **fields: Any) -> Result:
        return self._one(operation("hover", selector=selector, **fields))

    def drag(self, selector: str, to: str | None = None, **fields: Any) -> Result:
        return self._one(operation("drag", selector=selector, to=to, **fields))

    def fill(self, selector: str, text: str, **fields: Any) -> Result:
        return self._one(operation("fill", selector=selector, text=text, **fields))

    def select(self, selector: str, option: str | Sequence[str], **fields: Any) -> Result:
        return self._one(operation("select", selector=selector, option=option, **fields))

    def check(self, selector: str, checked: bool = True, **fields: Any) -> Result:
        return self._one(operation("check", selector=selector, checked=checked, **fields))

    def upload(self, selector: str, files: PathLike | Sequence[PathLike], **fields: Any) -> Result:
        return self._one(operation("upload", selector=selector, files=files, **fields))

    def type(self, selector: str | None, text: str, **fields: Any) -> Result:
        return self._one(operation("type", selector=selector, text=text, **fields))

    def press(self, key: str, **fields: Any) -> Result:
        return self._one(operation("press", key=key, **fields))

    def scroll(self, to: str | float | None = None, **fields: Any) -> Result:
        return self._one(operation("scroll", to=to, **fields))

    def auth_save(self, path: PathLike, **fields: Any) -> Result:
        return self._one(operation("auth.save", path=path, **fields))

    def screenshot(self, path: PathLike | None = None, **fields: Any) -> Result:
        return self._one(operation("screenshot", path=path, **with_lists(fields)))

    def pdf(self, path: PathLike | None = None, **fields: Any) -> Result:
        return self._one(operation("pdf", path=path, **fields))

    def screencast_start(self, dir: PathLike | None = None, **fields: Any) -> Result:
        return self._one(operation("screencast.start", dir=dir, **fields))

    def screencast_stop(self, **fields: Any) -> Result:
        return self._one(operation("screencast.stop", **fields))

    def video_start(self, path: PathLike | None = None, **fields: Any) -> Result:
        return self._one(operation("video.start", path=path, **fields))

    def video_stop(self, **fields: Any) -> Result:
        return self._one(operation("video.stop", **fields))

    def trace_start(self, path: PathLike | None = None, **fields: Any) -> Result:
        return self._one(operation("trace.start", path=path, **fields))

    def trace_stop(self, **fields: Any) -> Result:
        return self._one(operation("trace.stop", **fields))

    def har_start(self, path: PathLike | None = None, **fields: Any) -> Result:
        return self._one(operation("har.start", path=path, **fields))

    def har_stop(self, **fields: Any) -> Result:
        return self._one(operation("har.stop", **fields))

    def har_export(self, path: PathLike | None = None, **fields: Any) -> Result:
        return self._one(operation("har.export", path=path, **fields))

    def screencast(self, dir: PathLike | None = None, **fields: Any) -> Recording:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""
        return self._record("screencast", dir=dir, **fields)

    def video(self, path: PathLike | None = None, **fields: Any) -> Recording:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""
        return self._record("video", path=path, **fields)

    def trace(self, path: PathLike | None = None, **fields: Any) -> Recording:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""
        return self._record("trace", path=path, **fields)

    def har(self, path: PathLike | None = None, **fields: Any) -> Recording:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""
        return self._record("har", path=path, **fields)

    def rewind_save(self, dir: PathLike | None = None, **fields: Any) -> Result:
        return self._one(operation("rewind.save", dir=dir, **({"timeout_ms": _SAVE_MS} | fields)))

    def rewind(self, dir: PathLike | None = None, *, seconds: float = 30, secrets: bool = False) -> Recording:
        """Turn `rewind` on, and save it if the `with` block raises. The dict then holds the result."""
        save = operation("rewind.save", dir=dir, secrets=secrets, references=False, timeout_ms=_SAVE_MS)
        return self._saving_on_failure(operation("open", rewind=seconds, revive=False), save)

    def status(self) -> Result:
        return self._one(operation("status"))

    def help(self, method: str | None = None) -> Result:
        return self._one(operation("help", method=method))

    def dashboard(self) -> Result:
        return self._one(operation("dashboard"))

    def session_close(self) -> Result:
        return self._one(operation("session.close"))

    def close_browser(self) -> Result:
        """The `close` operation."""
        return self._one(operation("close"))

    def shutdown(self) -> Result:
        return self._one(operation("shutdown"))

    def _record(self, kind: str, **fields: Any) -> Recording:
        stop = operation(f"{kind}.stop", timeout_ms=fields.get("timeout_ms"))
        return self._recording(operation(f"{kind}.start", **fields), stop)
