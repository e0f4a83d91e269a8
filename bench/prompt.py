"""One screenshot of a documentation page from the command line, beside shot-scraper: the whole process."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from tests.support.site import DOCS, serving

from .harness import ROUNDS, alternate, lend_playwright_our_programs, table

BIN = Path(sys.executable).parent


def main():
    lend_playwright_our_programs()
    with serving(DOCS) as site, tempfile.TemporaryDirectory() as home, table("prompt") as results:
        os.environ["CAPD_HOME"] = home
        url, picture = site.url("tutorial/introduction.html"), Path(home, "page.png")

        def seconds(program, *arguments):
            start = time.perf_counter()
            subprocess.run([BIN / program, *arguments, url, "-o", picture], check=True, capture_output=True)
            elapsed = time.perf_counter() - start
            with Image.open(picture) as image:
                assert image.size == (1280, 720)
            picture.unlink()
            return elapsed

        def cold_then_warm():
            try:
                return seconds("capd", "shot"), seconds("capd", "shot")
            finally:
                subprocess.run([BIN / "capd", "stop"], check=True)

        def shot_scraper():
            return seconds("shot-scraper", "shot", "--width", "1280", "--height", "720")

        contenders = {"capd": cold_then_warm, "peer": shot_scraper}
        alternate(contenders, 1)  # for the disk's cache
        times = alternate(contenders, 2 * ROUNDS + 1)
        cold, warm = zip(*times["capd"], strict=True)
        results.ratio("`capd shot`, daemon warm", "s", warm, "shot-scraper", times["peer"], at_most=0.333)
        results.ratio("`capd shot`, from cold", "s", cold, "shot-scraper", times["peer"], at_most=1)


if __name__ == "__main__":
    main()
