"""Whether a screenshot is all of one colour."""

from pathlib import Path

_MOST_PIXELS = 80_000_000  # Pillow takes a larger image for an attack


def is_blank(image: Path, pixels: int) -> bool:
    # One colour compresses so well that most pages need not be decoded, which would cost a tenth of the job.
    if pixels > _MOST_PIXELS or image.stat().st_size > 2000 + pixels // 25:
        return False
    from PIL import Image

    with Image.open(image) as picture:
        return picture.getcolors(1) is not None
