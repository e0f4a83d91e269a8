"""Judging a video by its decoded frames."""

import json
import subprocess
from fractions import Fraction
from itertools import pairwise

from PIL import Image


def probe(video):
    """From a path, or from a result that has one."""
    entries = "stream=codec_name,width,height,r_frame_rate:format=duration:packet=pts_time"
    command = [
        "ffprobe",
        "-v",
        "error",
        "-select_streams",
        "v",
        "-show_entries",
        entries,
        "-of",
        "json",
        _path(video),
    ]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    (stream,) = found["streams"]
    return {
        "codec": stream["codec_name"],
        "size": (stream["width"], stream["height"]),
        "fps": Fraction(stream["r_frame_rate"]),
        "seconds": float(found["format"].get("duration", "nan")),
        "times": sorted(float(packet["pts_time"]) for packet in found["packets"]),
    }


def frames(video, crop=None):
    """Every stored frame as a picture, or only its top left corner."""
    width, height = crop or probe(video)["size"]
    command = ["ffmpeg", "-v", "error", "-i", _path(video), "-vf", f"crop={width}:{height}:0:0"]
    command += [
        "-fps_mode",
        "passthrough",
        "-enc_time_base",
        "1:90000",
        "-pix_fmt",
        "rgb24",
        "-f",
        "rawvideo",
        "-",
    ]
    data = subprocess.run(command, capture_output=True, check=True).stdout
    step = width * height * 3
    return [Image.frombytes("RGB", (width, height), data[at : at + step]) for at in range(0, len(data), step)]


def barcode(picture):
    """The number of a frame of barcode.html."""
    return sum(1 << bit for bit in range(16) if picture.getpixel((bit * 40 + 20, 20))[1] > 127)


def barcodes(video):
    return [barcode(frame) for frame in frames(video, crop=(640, 32))]


def steps(numbers):
    return [after - before for before, after in pairwise(numbers)]


def _path(video):
    return str(video["path"] if isinstance(video, dict) else video)
