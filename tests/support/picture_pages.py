"""What the tests of pictures share."""

from .pictures import BLUE, GREEN

SMALL = {"width": 600, "height": 400}
YELLOW, MAGENTA = (255, 255, 0), (255, 0, 255)
BANDS = [(GREEN, 1000), (BLUE, 1000), (YELLOW, 1000)]
BANDS_HTML = "".join(f"<div style='height:1000px;background:rgb{colour}'></div>" for colour, _ in BANDS)
PAGE_STATE = """[scrollX, scrollY, innerWidth, innerHeight, document.documentElement.outerHTML,
    document.getAnimations().length, document.adoptedStyleSheets.length,
    [...document.querySelectorAll("*")].map(element => [element.scrollTop, element.offsetHeight])]"""


def show(client, url, **viewport):
    client.open(viewport=SMALL | viewport)
    client.navigate(url)


def codes(result):
    return [note["code"] for note in result["notes"]]
