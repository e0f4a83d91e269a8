"""`make apps`: runs each `check_*.py` of this folder in a process of its own, and fails if any does."""

import subprocess
import sys
from pathlib import Path

from .. import report

checks = sorted(path.stem for path in Path(__file__).parent.glob("check_*.py"))
failed = [
    name for name in checks if subprocess.run([sys.executable, "-m", f"{__package__}.{name}"]).returncode
]
if failed:
    sys.exit(f"failed: {', '.join(failed)}")
report.write_tables(report.APP_CHECKS)
