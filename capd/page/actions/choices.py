"""`select` and `check`: choosing among options and ticking boxes, native or drawn by a script."""

from functools import partial

import trio

from ...common.waiting import on_timeout
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.actions import Check, Select
from ...wire.suggestions import did_you_mean
from ..reading.elements import POLL_SECONDS, first_match
from ..tabs.tab import Tab
from .fields import Field, field_at, field_of, point_for_video, read_until, unless_it_navigates
from .input import Point, click_at, giving_input, point_on, press_key, select_all, type_keys

_LATE_OPTIONS_SECONDS = 2  # options often follow another field's change, or a search
_UNSEARCHED_SECONDS = 0.5
_LISTED_OPTIONS = 50


async def select(tab: Tab, operation: Select) -> None:
    names = [operation.option] if isinstance(operation.option, str) else operation.option
    await point_for_video(tab, operation.selector)
    async with field_at(tab, operation.selector) as field:
        if field.kind == "select":
            await choose(field, names)
        elif not field.is_list:
            raise field.wrong_kind("select in")
        elif not names:
            raise CapdError("BAD_REQUEST", f"cannot empty {field.name}: it is not a native select")
        else:
            for name in names:
                await choose_drawn(field, name)


async def check(tab: Tab, operation: Check) -> None:
    verb, state = ("check", "isChecked") if operation.checked else ("uncheck", "isClear")
    async with field_at(tab, operation.selector) as field:
        if field.kind not in ("checkbox", "radio"):
            raise field.wrong_kind(verb)
        if await field.do(state):
            return
        if field.kind == "radio" and not operation.checked:
            raise CapdError("BAD_REQUEST", f"cannot uncheck {field.name}: check another of its radio buttons")
        was_mixed = not await field.do("isClear" if operation.checked else "isChecked")
        point = await field.aim(verb)
        with giving_input(tab):
            await click_at(tab, point)
            with unless_it_navigates(tab):
                is_done = partial(_is_in_state, field, operation.selector, state)
                if was_mixed and not await read_until(is_done):
                    await click_at(tab, point)
                if not await read_until(is_done):
                    raise CapdError("ACTION_FAILED", f"cannot {verb} {field.name}: a click did not change it")


async def choose(field: Field, names: list[str]) -> None:
    """Make exactly these the chosen options of a <select>."""
    with giving_input(field.tab):
        labels = await _set_options(field, names)
        with unless_it_navigates(field.tab):
            if (now := await read_until(partial(field.do, "selectedLabels"), labels.__eq__)) != labels:
                raise CapdError("ACTION_FAILED", f"the page changed the choice in {field.name} to {now}")


async def _set_options(field: Field, names: list[str]) -> list[str]:
    """Wait until the <select> can be used. Returns the labels that were chosen."""
    outcome: Json = {"problem": "did not answer"}
    attempt = partial(field.do, "choose", names)
    with on_timeout(lambda: CapdError("TIMEOUT", f"cannot select in {field.name}: it {outcome['problem']}")):
        while True:
            outcome = await read_until(attempt, lambda each: "missing" not in each, _LATE_OPTIONS_SECONDS)
            if "labels" in outcome:
                return list(outcome["labels"])
            if "missing" in outcome:
                raise _no_such_option(field, outcome["missing"], outcome["offered"])
            if outcome.get("final"):
                raise CapdError("BAD_REQUEST", f"cannot select in {field.name}: it {outcome['problem']}")
            await trio.sleep(POLL_SECONDS)


async def _is_in_state(field: Field, selector: str, state: str) -> bool:
    """The page may have drawn the box anew, or removed it, as a list of things to do does."""
    if await field.do("isConnected"):
        return bool(await field.do(state))
    async with first_match(field.tab, selector, "usable") as element:
        if not element or await field.do(state):
            return True
        async with field_of(field.tab, element, field.name, look_inside=True) as successor:
            return bool(await successor.do(state))


async def choose_drawn(field: Field, name: str) -> None:
    """Open the list, search it if it is long, and click the option, as a person would."""
    tab = field.tab

    async def is_offered() -> bool:
        return bool(await field.do("offers", name))

    if not await field.do("isOpen"):
        await click_at(tab, await field.aim("open"))
    labels = await read_until(partial(field.do, "optionLabels"), seconds=_UNSEARCHED_SECONDS)
    searched = name and not await is_offered() and await field.do("canBeSearched")
    if searched:
        await select_all(tab, field.modifier)
        await tab.channel.call("Input.insertText", text=name[:-1])
        await type_keys(tab, name[-1].replace("\n", " "))  # some lists wait for a key
    if not await read_until(is_offered, seconds=_LATE_OPTIONS_SECONDS):
        labels = labels or await field.do("optionLabels")
        if searched:
            await select_all(tab, field.modifier)
            await press_key(tab, "Backspace")
        if await field.do("isExpanded"):
            await press_key(tab, "Escape")
        raise _no_such_option(field, name, labels)
    point = await _aim_at_option(field, name)
    label = await field.do("optionLabel")
    if await field.do("optionIsTicked"):
        return
    with giving_input(tab):
        await click_at(tab, point)
        with unless_it_navigates(tab):
            if not await read_until(partial(field.do, "shows", label), seconds=_LATE_OPTIONS_SECONDS):
                raise CapdError("ACTION_FAILED", f"{field.name} does not show {label!r} after a click on it")


async def _aim_at_option(field: Field, name: str) -> Point:
    """The option is looked up anew for each try, since a list that is being searched is redrawn."""
    point: Point | str = "is gone"
    with on_timeout(lambda: CapdError("TIMEOUT", f"cannot click that option of {field.name}: it {point}")):
        while True:
            point = "is gone"
            if option := await field.script.part("option", name):
                with option:
                    point = await point_on(field.tab, [option, *field.frames])
            if point == "is disabled":
                raise CapdError("BAD_REQUEST", f"cannot select in {field.name}: that option is disabled")
            if not isinstance(point, str):
                return point
            await trio.sleep(POLL_SECONDS)


def _no_such_option(field: Field, name: str, labels: list[str]) -> CapdError:
    listed = ", ".join(repr(label[:80]) for label in labels[:_LISTED_OPTIONS]) or "none"
    if len(labels) > _LISTED_OPTIONS:
        listed += f" and {len(labels) - _LISTED_OPTIONS} more{did_you_mean(name, labels)}"
    return CapdError("NOT_FOUND", f"{field.name} has no such option; it has {listed}")
