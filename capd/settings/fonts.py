"""Which fonts this machine has, since the same page looks different with others."""

import hashlib
import shutil
import subprocess
from functools import cache


@cache
def fonts_digest() -> str | None:
    """None if fontconfig's program is not there to ask."""
    if not (program := shutil.which("fc-list")):
        return None
    listed = subprocess.run([program, "--format", r"%{fullname} %{fontversion}\n"], capture_output=True)
    fonts = sorted(set(listed.stdout.splitlines()))
    return None if listed.returncode else hashlib.sha256(b"\n".join(fonts)).hexdigest()[:16]
