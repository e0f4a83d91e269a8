"""Two pictures, without elements."""

import struct
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import capd
from tests.diffs.datasets import png
from tests.support.errors import fails


@pytest.fixture
def changes(tmp_path):
    def compare(*pictures):
        files = tmp_path / "a.png", tmp_path / "b.png"
        for picture, file in zip(pictures, files, strict=True):
            file.write_bytes(picture) if isinstance(picture, bytes) else picture.save(file)
        return capd.diff(*files)["pages"][0]["changes"]

    return compare


def written(text, colour="#333", size=10):
    image = Image.new("RGB", (80, 40), "white")
    ImageDraw.Draw(image).text((10, 10), text, colour, font_size=size)
    return image


@pytest.mark.parametrize("colour", ["#000", "#bbb"])
def test_any_small_sign_differs_from_any_other(changes, colour):
    for signs in ("0123456789", ".,", ":;", "il"):
        for n, one in enumerate(signs):
            for other in signs[:n]:
                assert changes(written(one, colour), written(other, colour)), (one, other)


def test_a_slight_colour_is_a_change_and_rounding_is_not(changes):
    assert changes(written("Thin text"), written("Thin text", "#3b3b3b"))
    grey = [Image.new("RGB", (50, 50), (level,) * 3) for level in (200, 202, 204)]
    assert not changes(grey[0], grey[1])
    assert [change["box"] for change in changes(grey[0], grey[2])] == [[0, 0, 50, 50]]


def test_the_encoding_does_not_count_and_transparency_does(changes):
    assert not changes(written("a").convert("L"), written("a").convert("RGBA"))
    assert changes(Image.new("I;16", (9, 9), 20_000), Image.new("I;16", (9, 9), 50_000))
    clear_red, clear_blue, blue = (Image.new("RGBA", (9, 9), each) for each in ("#f000", "#00f0", "#00ff"))
    assert not changes(clear_red, clear_blue)
    assert changes(clear_blue, blue)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.tuples(st.integers(1, 150), st.integers(1, 150)), st.data())
def test_one_pixel_is_found_anywhere(tmp_path_factory, size, data):
    folder, image = tmp_path_factory.mktemp("pixel"), Image.new("RGB", size, "white")
    image.save(folder / "a.png")
    place = [data.draw(st.integers(0, side - 1)) for side in size]
    image.putpixel(place, (240, 240, 240))
    image.save(folder / "b.png")
    [change] = capd.diff(folder / "a.png", folder / "b.png")["pages"][0]["changes"]
    assert (change["kind"], change["box"]) == ("pixels", [*place, 1, 1])


def test_another_size_is_a_change(changes):
    [change] = changes(png("a"), png("a", (150, 120)))
    assert (change["kind"], change["before"], change["after"]) == (
        "resized",
        [0, 0, 200, 100],
        [0, 0, 150, 120],
    )


def huge(height):
    """With no pixels to decode."""
    header = b"IHDR" + struct.pack(">II", 10_000, height) + png()[24:29]
    return png()[:12] + header + struct.pack(">I", zlib.crc32(header)) + png()[33:]


def test_a_huge_picture_is_refused_at_once_unless_it_is_equal(changes):
    assert not changes(huge(25_000), huge(25_000))
    with fails("TOO_LARGE", "10000 x 25000 is over the limit"):
        changes(huge(25_000), huge(24_000))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (png("b")[:-200], "b.png is damaged"),
        (png("b")[:20], "b.png is damaged"),
        (b"", "b.png is no PNG"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    ],
    ids=["cut", "header", "empty", "lfs"],
)
def test_a_damaged_picture_is_named(changes, content, message):
    with fails("BAD_REQUEST", message):
        changes(png("a"), content)
