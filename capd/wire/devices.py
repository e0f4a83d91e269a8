"""The devices that a session can emulate. Sizes are those of the browser's viewport, in CSS pixels."""

import re
from typing import NamedTuple

from . import Json

DEFAULT_SIZE = (1280, 720)


class Device(NamedTuple):
    name: str
    width: int
    height: int
    scale: float
    platform: str | None = None
    user_agent: str | None = None  # {version} stands for Chrome's major version

    @property
    def mobile(self) -> bool:
        return self.platform is not None

    def identity(self, chrome_version: str) -> Json:
        """Return what the device tells servers of itself, as `Network.setUserAgentOverride` takes it."""
        major = chrome_version.partition("/")[2].partition(".")[0]
        identity: Json = {"userAgent": (self.user_agent or "").format(version=major)}
        if self.platform == "Android":  # Safari sends no client hints
            identity["userAgentMetadata"] = {
                "brands": [{"brand": "Chromium", "version": major}],
                "platform": "Android",
                "platformVersion": "14",
                "architecture": "",
                "model": self.name,
                "mobile": True,
            }
        return identity


def _apple(name: str, width: int, height: int, scale: float) -> Device:
    system = "iPad; CPU OS" if name.startswith("iPad") else "iPhone; CPU iPhone OS"
    agent = (
        f"Mozilla/5.0 ({system} 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
        "Version/17.5 Mobile/15E148 Safari/604.1"
    )
    return Device(name, width, height, scale, "iOS", agent)


def _android(name: str, width: int, height: int, scale: float) -> Device:
    agent = (
        f"Mozilla/5.0 (Linux; Android 14; {name}) AppleWebKit/537.36 (KHTML, like Gecko) "
        "Chrome/{version}.0.0.0 Mobile Safari/537.36"
    )
    return Device(name, width, height, scale, "Android", agent)


DEVICES = (
    Device("Desktop", 1280, 720, 1),
    Device("Desktop HiDPI", 1280, 720, 2),
    Device("Full HD", 1920, 1080, 1),
    _apple("iPhone SE", 375, 667, 2),
    _apple("iPhone 12", 390, 664, 3),
    _apple("iPhone 13", 390, 664, 3),
    _apple("iPhone 14", 390, 664, 3),
    _apple("iPhone 15", 393, 659, 3),
    _apple("iPhone 15 Pro", 393, 659, 3),
    _apple("iPhone 15 Pro Max", 430, 739, 3),
    _apple("iPad Mini", 768, 1024, 2),
    _apple("iPad Pro 11", 834, 1194, 2),
    _android("Pixel 5", 393, 727, 2.75),
    _android("Pixel 7", 412, 839, 2.625),
    _android("Galaxy S24", 360, 780, 3),
    _android("Moto G Power", 412, 823, 1.75),
)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


def find_device(name: str) -> Device:
    """Letter case, spaces and hyphens don't matter. Raises ValueError, listing the devices."""
    for device in DEVICES:
        if _letters(device.name) == _letters(name):
            return device
    raise ValueError(f"unknown `device` {name!r}; the devices are {', '.join(d.name for d in DEVICES)}")


def read_size(text: str) -> tuple[int, int]:
    if not (size := re.fullmatch(r"\s*([1-9]\d*)\s*[x,\u00d7]\s*([1-9]\d*)\s*", text, re.IGNORECASE)):
        raise ValueError(f"{text!r} is not WIDTHxHEIGHT, such as 1200x630")
    return int(size[1]), int(size[2])
