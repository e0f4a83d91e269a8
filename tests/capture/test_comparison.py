"""Mending a picture with photographs of the screen, without Chrome."""

import io

from PIL import Image

from capd.capture.picture.comparison import Comparison
from capd.capture.picture.layers import Evidence, Photograph
from tests.support.pictures import BLACK, WHITE, column


def screen(number, top):
    image, file = Image.new("RGB", (200, 200), WHITE), io.BytesIO()
    image.paste(BLACK, (0, 198, 200, 200))
    image.save(file, "png")
    return Photograph(number, "panel", (0, top, 200, top + 200), file.getvalue(), [], [])


def test_a_line_at_the_foot_of_every_screen_shows_once():
    picture = Image.new("RGB", (200, 400), WHITE)
    screens = [screen(number, 100 * number) for number in range(3)]
    Comparison(picture, Evidence(screens, [], [], [], (0, 0, 200, 200), "#fff", 1.0, [])).mend()
    assert column(picture, 100) == [(WHITE, 398), (BLACK, 2)]
