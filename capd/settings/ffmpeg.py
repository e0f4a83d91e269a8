"""Finding ffmpeg, and what it can encode. Only video needs it."""

import shutil
import subprocess
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..wire.errors import CapdError

INSTALL_FFMPEG = "install it with `apt-get install ffmpeg` or `brew install ffmpeg`"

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
    """Raises FFMPEG_MISSING, saying how to mend it, if there is none that runs."""
    if not (path := shutil.which("ffmpeg")):
        raise CapdError("FFMPEG_MISSING", f"video needs ffmpeg, which is not on PATH; {INSTALL_FFMPEG}")
    try:
        return _examine(path, Path(path).stat().st_mtime_ns)
    except (OSError, subprocess.SubprocessError) as error:
        said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()[-500:]
        raise CapdError(
            "FFMPEG_MISSING", f"{path} does not run ({said or error}); {INSTALL_FFMPEG}"
        ) from None


@lru_cache(maxsize=1)
def _examine(path: str, _modified: int) -> Ffmpeg:
    command = [path, "-hide_banner", "-encoders"]
    listing = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=_ANSWER_SECONDS
    )
    words = set(listing.stdout.decode(errors="replace").split())
    pairs = [(codec, name) for codec, names in ENCODERS.items() for name in reversed(names) if name in words]
    return Ffmpeg(path, dict(pairs))
