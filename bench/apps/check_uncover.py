"""Real consent libraries: a banner earns COVERED, and with `--uncover` the page is as if it had none."""

import sys

from .pictures import PICTURES, differs, started

LIBRARIES = ("vanilla-cookieconsent", "tarteaucitron", "cookieconsent")


def faults(site, library, device):
    url, stem = f"{site.origin}/{library}.html", f"uncover-{library}-{device[-1].replace(' ', '')}"
    options = {"covered": [], "uncovered": ["--uncover"], "without": ["--block", "node_modules"]}
    shots = {
        name: site.capd("shot", url, "--full-page", *device, *flags, "-o", PICTURES / f"{stem}-{name}.png")
        for name, flags in options.items()
    }
    if [note["code"] for note in shots["covered"]["notes"]] != ["COVERED"]:
        yield f"the banner's notes are {shots['covered']['notes']}"
    if shots["uncovered"]["notes"]:
        yield f"the uncovered page's notes are {shots['uncovered']['notes']}"
    if differs(shots["uncovered"]["path"], shots["without"]["path"]):
        yield "the uncovered page differs from the page without the library"


def main():
    with started("libraries") as site:
        found = [
            f"{library}, {device[-1]}: {fault}"
            for library in LIBRARIES
            for device in (["--viewport", "1280x720"], ["--device", "Pixel 7"])
            for fault in faults(site, library, device)
        ]
    sys.exit("\n".join(found) or print("uncover: every library's banner is noted, and hidden"))


if __name__ == "__main__":
    main()
