"""Finding ffmpeg, and what it can encode. Only video needs it."""

import re
import shutil
import subprocess
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..wire.errors import CapdError

INSTALL_FFMPEG = "install it with `apt-get install ffmpeg` or `brew install ffmpeg`"

OLDEST = 4, 4
FOR_REPACKING = 5, 1  # which added `duration` to the `setts` filter

# The encoders that capd can drive for each codec, best first.
ENCODERS = {
    "vp9": ("libvpx-vp9",),
    "vp8": ("libvpx",),
    "av1": ("libsvtav1", "libaom-av1"),
    "h264": ("libx264",),
}
_ANSWER_SECONDS = 20


class Ffmpeg(NamedTuple):
    path: str
    encoders: dict[str, str]  # by codec
    version: tuple[int, int] | None = None  # a build from git has none

    def why_too_old(self, oldest: tuple[int, int], subject: str) -> str | None:
        if self.version is None or self.version >= oldest:
            return None
        needed, found = (".".join(map(str, version)) for version in (oldest, self.version))
        return f"{subject} ffmpeg {needed} or later, and {self.path} is {found}; put a newer one on PATH"

    def require(self, oldest: tuple[int, int], subject: str) -> None:
        if too_old := self.why_too_old(oldest, subject):
            raise CapdError("FFMPEG_MISSING", too_old)

    @property
    def lacking(self) -> list[str]:
        return [codec for codec in ENCODERS if codec not in self.encoders]

    def encoder(self, codec: str) -> str:
        if codec in self.encoders:
            return self.encoders[codec]
        others = f"; it has {', '.join(self.encoders)}" if self.encoders else ""
        raise CapdError(
            "FFMPEG_MISSING",
            f"{self.path} cannot encode {codec}, which needs {' or '.join(ENCODERS[codec])}{others}. "
            f"For a full build, {INSTALL_FFMPEG}",
        )


def find_ffmpeg() -> Ffmpeg:
    """Find ffmpeg on PATH. Raises FFMPEG_MISSING, saying how to mend it, if none that runs is new enough."""
    if not (path := shutil.which("ffmpeg")):
        raise CapdError("FFMPEG_MISSING", f"video needs ffmpeg, which is not on PATH; {INSTALL_FFMPEG}")
    try:
        ffmpeg = _examine(path, Path(path).stat().st_mtime_ns)
    except (OSError, subprocess.SubprocessError) as error:
        said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()[-500:]
        raise CapdError(
            "FFMPEG_MISSING", f"{path} does not run ({said or error}); {INSTALL_FFMPEG}"
        ) from None
    ffmpeg.require(OLDEST, "video needs")
    return ffmpeg


@lru_cache(maxsize=1)
def _examine(path: str, _modified: int) -> Ffmpeg:
    words = set(_ask(path, "-hide_banner", "-encoders").split())
    pairs = [(codec, name) for codec, names in ENCODERS.items() for name in reversed(names) if name in words]
    version = re.match(r"ffmpeg version n?(\d+)\.(\d+)", _ask(path, "-version"))
    return Ffmpeg(path, dict(pairs), (int(version[1]), int(version[2])) if version else None)


def _ask(*command: str) -> str:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=_ANSWER_SECONDS
    )
    return done.stdout.decode(errors="replace")
