"""What a page is measured under: the presets, the networks, and the settings that they resolve to."""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from ...client.page_options import PageOptions
from ...wire import Json
from ...wire.networks import Network, find_network


class Preset(NamedTuple):
    network: str = "none"
    cpu_slowdown: float = 1
    device: str | None = None
    viewport: tuple[int, int] | None = None


# Lighthouse's, when it applies its throttling. Its desktop network exists only in its simulation.
PRESETS = {
    "mobile": Preset("slow-4g", 4, device="Moto G Power"),
    "desktop": Preset(viewport=(1350, 940)),
}

_SETTLE_SECONDS = 2
_THROTTLED_SETTLE_SECONDS = 5


class Conditions(Struct, frozen=True, kw_only=True):
    page: PageOptions  # without the throttling, which only the measured load has
    preset: str | None
    cache: Literal["cold", "warm"]
    cpu_slowdown: Annotated[float, Meta(ge=1, le=50)]
    network: Network | None
    settle: Annotated[float, Meta(ge=0, le=600)]

    @property
    def step_labels(self) -> list[str]:
        return [step["label"] for step in self.page.steps if step.get("label")]

    def throttling(self) -> Json:
        """Return the `open` operation that slows a live session down."""
        network = self.network and "/".join(f"{figure:f}" for figure in msgspec.structs.astuple(self.network))
        return self.page.timed("open", network=network, cpu_slowdown=self.cpu_slowdown)

    def recorded(self) -> dict[str, Any]:
        """Return the settings for `job.json`. Runs can be pooled or compared when all are the same."""
        own = {
            "preset": self.preset,
            "cache": self.cache,
            "cpuSlowdown": self.cpu_slowdown,
            "network": self.network,
            "settle": self.settle,
        }
        return own | self.page.recorded()


def resolve(
    page: PageOptions,
    *,
    preset: str | None,
    cache: str,
    cpu_slowdown: float | None,
    network: str | None,
    settle: float | None,
) -> Conditions:
    """Fill in from the preset what is not given. Raises ValueError."""
    if preset is not None and preset not in PRESETS:
        raise ValueError(f"unknown preset {preset!r}; the presets are {', '.join(PRESETS)}")
    base = PRESETS[preset] if preset else Preset()
    if page.device is None:
        page = msgspec.structs.replace(page, device=base.device, viewport=page.viewport or base.viewport)
    link = find_network(network or base.network)
    slowdown = base.cpu_slowdown if cpu_slowdown is None else cpu_slowdown
    if settle is None:
        settle = _THROTTLED_SETTLE_SECONDS if preset or link or slowdown != 1 else _SETTLE_SECONDS
    fields = {"preset": preset, "cache": cache, "cpu_slowdown": slowdown, "network": link, "settle": settle}
    return msgspec.convert({"page": page, **fields}, Conditions)
