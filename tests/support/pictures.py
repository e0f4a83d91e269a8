"""Judging a picture by its pixels."""

from PIL import Image

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)


def picture(capture, mode="RGB"):
    """From a path, or from a result that has one."""
    with Image.open(capture["path"] if isinstance(capture, dict) else capture) as image:
        return image.convert(mode)


def colours(image):
    return {colour for _, colour in image.getcolors(4096) or image.getcolors(image.width * image.height)}


def near(colour, expected, tolerance=8):
    return all(abs(a - b) <= tolerance for a, b in zip(colour, expected, strict=True))


def column(image, x):
    """The runs of one colour down a column, as (colour, height)."""
    runs = []
    for y in range(image.height):
        colour = image.getpixel((x, y))
        runs.append((colour, runs.pop()[1] + 1) if runs and runs[-1][0] == colour else (colour, 1))
    return runs
