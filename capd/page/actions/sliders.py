"""Sets a slider that a script draws, with the keys that its role promises."""

import math

import msgspec
from msgspec import Struct

from ...wire.errors import CapdError
from ...wire.remedies import Remedy
from .fields import Field, read_until
from .input import giving_input, press_key
from .outcome import ReadBack

_KEYS = (("PageUp", "PageDown"), ("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown"))
_KEY_SECONDS = 0.2
_FEW_STEPS = 20
_MOST_NAMED_STEPS = 200


class _Position(Struct):
    now: float | None
    min: float | None
    max: float | None
    text: str

    def is_at(self, goal: float | str) -> bool:
        if isinstance(goal, str):
            return self.text.casefold() == goal.casefold()
        return self.now is not None and math.isclose(self.now, goal, abs_tol=1e-9)


async def slide(field: Field, text: str) -> ReadBack:
    start = await _position(field)
    goal = _goal(field, text, start)
    await field.focus("fill", for_text=False)
    with giving_input(field.tab):
        if not start.is_at(goal) and await field.do("hasFocus"):
            await (_step_to_name(field, goal) if isinstance(goal, str) else _step_to_number(field, goal))
            await field.do("leave")

    async def confirm() -> None:
        held = await read_until(lambda: _position(field), lambda each: each.is_at(goal))
        if not held.is_at(goal):
            value = held.text if isinstance(goal, str) or held.now is None else f"{held.now:.15g}"
            remedies = [Remedy("drag", "if it takes no keys, use {}")] if held == start else []
            problem = f"cannot fill {field.name}: its keys did not bring it to that value"
            raise CapdError("ACTION_FAILED", problem, *remedies, value=value)
        await field.do("comeBack")

    return field.read_back(confirm)


def _goal(field: Field, text: str, start: _Position) -> float | str:
    """A number, or else the words that it has for a value."""
    least, most = -math.inf if start.min is None else start.min, math.inf if start.max is None else start.max
    if start.text and (start.now is None or least >= most):  # its numbers say nothing
        return text.strip()
    try:
        if least <= float(text) <= most and math.isfinite(float(text)):
            return float(text)
    except ValueError:
        if start.text:
            return text.strip()
    bounds = f" from {least:g} to {most:g}" if math.isfinite(most - least) else ""
    raise CapdError("BAD_REQUEST", f"cannot fill {field.name}: it takes a number{bounds}")


async def _position(field: Field) -> _Position:
    return msgspec.convert(await field.do("position"), _Position)


async def _step(field: Field, key: str, before: _Position, times: int = 1) -> _Position:
    for _ in range(times):
        await press_key(field.tab, key)
    return await read_until(lambda: _position(field), before.__ne__, _KEY_SECONDS)


async def _step_to_number(field: Field, goal: float) -> None:
    """Learn how far each key goes, and press it as often as brings the slider nearer."""
    at = await _position(field)
    is_far = at.now is not None and abs(goal - at.now) > _FEW_STEPS
    for up, down in _KEYS[0 if is_far else 1 :]:
        times, step, misses = 1, 0.0, 0
        while at.now is not None and not at.is_at(goal) and times and misses < 2:
            before, at = at.now, await _step(field, up if goal > at.now else down, at, times)
            if at.now is None:
                return
            if (at.now - before) * (goal - before) <= 0:  # it may run from right to left
                up, down, misses = down, up, misses + 1
                continue
            step = max(step, abs(at.now - before) / times)
            times = math.ceil(abs(goal - at.now) / step - 0.5 - 1e-9)


async def _step_to_name(field: Field, name: str) -> None:
    at = await _position(field)
    for key in ("ArrowRight", "ArrowLeft", "ArrowUp", "ArrowDown"):
        for _ in range(_MOST_NAMED_STEPS):
            if at.is_at(name):
                return
            before, at = at, await _step(field, key, at)
            if at == before:
                break
