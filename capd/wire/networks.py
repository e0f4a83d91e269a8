"""The networks that a session can be slowed to."""

import re

from msgspec import Struct

BYTES_A_KBIT = 1024 / 8


class Network(Struct, frozen=True, rename="camel"):
    """As Chrome applies it: a response takes at least the latency. A rate of 0 is no limit."""

    latency_ms: float
    down_kbps: float
    up_kbps: float


NETWORKS = {
    "none": None,
    "3g": Network(1125, 630, 630),
    "slow-4g": Network(562.5, 1474.56, 675),
    "fast-4g": Network(165, 7910.15625, 1318.359375),
    "dense-4g": Network(40, 10240, 10240),
}
_OF_PERF_PRESETS = {"mobile": "slow-4g", "desktop": "none"}
_CUSTOM = re.compile("/".join([r"(\d{1,7}(?:\.\d+)?)"] * 3))


def find_network(typed: str) -> Network | None:
    """Find a network by its name, or read it as LATENCY/DOWN/UP. Raises ValueError."""
    if custom := _CUSTOM.fullmatch(typed.strip()):
        return Network(*map(float, custom.groups()))
    letters = "".join(filter(str.isalnum, typed)).lower()
    if letters in _OF_PERF_PRESETS:
        return NETWORKS[_OF_PERF_PRESETS[letters]]
    for name, network in NETWORKS.items():
        if name.replace("-", "") == letters:
            return network
    raise ValueError(
        f"unknown network {typed!r}; give one of {', '.join(NETWORKS)}, "
        "or the latency in ms and both rates in kbit/s, such as 100/5000/1000"
    )
