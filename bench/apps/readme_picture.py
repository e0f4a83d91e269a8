"""Draws docs/settled.png: one page of Streamlit, as capd and as Playwright capture it with no options."""

import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from .pictures import playwright_tabs, started

PICTURE = Path(__file__).parents[2] / "docs/settled.png"
_SIZE, _MARGIN, _CAPTION = (640, 360), 12, 34


def main():
    with started("streamlit") as site, tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "capd.png"), Path(folder, "playwright.png")
        site.capd("shot", site.origin, "-o", ours)  # which also warms the server for Playwright
        with playwright_tabs(site) as new_tab, new_tab() as tab:
            tab.goto(site.origin)
            tab.screenshot(path=theirs)
        side_by_side({"capd shot URL": ours, "Playwright: goto(URL), screenshot()": theirs})
    print(PICTURE)


def side_by_side(pictures):
    width, height = _SIZE
    sheet = Image.new(
        "RGB", (len(pictures) * (width + _MARGIN) + _MARGIN, _CAPTION + height + _MARGIN), "#24292f"
    )
    for n, (caption, path) in enumerate(pictures.items()):
        left = _MARGIN + n * (width + _MARGIN)
        ImageDraw.Draw(sheet).text((left, 7), caption, "white", ImageFont.load_default(18))
        with Image.open(path) as picture:
            sheet.paste(picture.resize(_SIZE, Image.LANCZOS), (left, _CAPTION))
    sheet.save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
