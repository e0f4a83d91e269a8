"""`make bench`: every workload in turn, each in a process of its own, then the documentation's figures."""

import subprocess
import sys

from . import report

failed = [
    name for name in report.WORKLOADS if subprocess.run([sys.executable, "-m", f"bench.{name}"]).returncode
]
if failed:
    sys.exit(f"did not finish: {', '.join(failed)}")
report.main()
