"""`select` and `check`: choosing among options and ticking boxes, native or drawn by a script."""

import operator
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import partial

import trio

from ...common.waiting import on_timeout, time_left
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.excerpts import excerpt
from ...wire.operations.actions import Check, Select
from ...wire.remedies import MORE_TIME, Remedy
from ...wire.suggestions import did_you_mean
from ..reading.elements import POLL_SECONDS, Element
from ..tabs.tab import Tab
from .fields import Field, field_at, read_until
from .input import giving_input, press_key, select_all, type_character, unless_it_navigates
from .outcome import ReadBack
from .pointer import MouseTarget, point_for_video

_LATE_OPTIONS_SECONDS = 2  # options often follow another field's change, or a search
_UNSEARCHED_SECONDS = 0.5
_CLOSING_SECONDS = 0.4
_TRIAL_CLICK_SECONDS = 2
_LISTED_OPTIONS = 50


async def select(tab: Tab, operation: Select) -> ReadBack:
    names = [operation.option] if isinstance(operation.option, str) else operation.option
    await point_for_video(tab, operation.selector)
    async with field_at(tab, operation.selector) as field:
        if field.kind != "select" and not field.is_list and not await _may_open_list(field, names):
            if field.kind == "line" and names and await _opens_list(field, names[0]):
                return await choose_drawn(field, names, is_open=True)
            raise field.wrong_kind("select in")
        if field.kind != "select" and not names:
            raise CapdError("BAD_REQUEST", f"cannot empty {field.name}: it is not a native select")
        await field.begin_edit()
        return await (choose if field.kind == "select" else choose_drawn)(field, names)


async def _may_open_list(field: Field, names: list[str]) -> bool:
    return bool(
        field.kind in ("other", "line", "textarea") and names and await field.do("mayOpenList", names[0])
    )


async def _opens_list(field: Field, name: str) -> bool:
    """Nothing marks this input as a list, so click it and see. A search must not cost it its text."""
    await field.begin_edit()
    if await field.do("offers", name) or await field.do("holdsAlready", name):
        return True
    with giving_input(field.tab):
        try:
            with trio.move_on_after(min(_TRIAL_CLICK_SECONDS, time_left() / 4)):
                await field.click("open")
        except CapdError as error:
            if error.code != "TIMEOUT":
                raise
            await field.do("focus", False)  # its widget covers it
    if not await read_until(partial(field.do, "optionLabels")):
        return False
    return bool(await field.do("offers", name) or not await field.do("text"))


async def check(tab: Tab, operation: Check) -> ReadBack | None:
    verb, state = ("check", "isChecked") if operation.checked else ("uncheck", "isClear")
    async with field_at(tab, operation.selector) as field:
        if field.kind not in ("checkbox", "radio"):
            raise field.wrong_kind(verb)
        if await field.do(state):
            return None
        if field.kind == "radio" and not operation.checked:
            raise CapdError("BAD_REQUEST", f"cannot uncheck {field.name}: check another of its radio buttons")
        was_mixed = not await field.do("isClear" if operation.checked else "isChecked")
        is_done = partial(_is_in_state, field, state)

        async def confirm() -> None:
            if not await read_until(is_done):
                problem = (
                    f"cannot {verb} {field.name}: a click did not change it, or the page changed it back"
                )
                raise CapdError("ACTION_FAILED", problem, value=not operation.checked)

        await field.begin_edit()
        await field.do("watchPress")
        with giving_input(tab):
            await field.click(verb)
            with unless_it_navigates(tab):
                if (
                    await field.do("mayLosePress")
                    and not await read_until(is_done)
                    and await field.do("hasPopupClosed")
                ):  # the press only closed what the edit before had left open
                    await field.click(verb)
                if label := await field.script.part("labelToTry"):
                    with label:
                        if not await read_until(is_done):
                            element = [label, *field.frames]
                            await MouseTarget(
                                tab, f"{verb} {field.name}", lambda: nullcontext(element)
                            ).click()
                if was_mixed and not await read_until(is_done):
                    await field.click(verb)
        return field.read_back(confirm)


async def choose(field: Field, names: list[str]) -> ReadBack:
    """Make exactly these the chosen options of a <select>."""
    labels: list[str] = []
    tags: list[str] = await field.do("tags")

    async def stale_tags() -> list[str]:
        return [label for label in await field.do("drawnLabels") if label in tags and label not in labels]

    async def confirm() -> None:
        if (now := await read_until(partial(_selected_labels, field), labels.__eq__)) != labels:
            problem = f"the page changed the choice in {field.name} to {now}"
            raise CapdError("ACTION_FAILED", problem, value=" | ".join(now))
        if tags and (stale := await read_until(stale_tags, operator.not_)):
            problem = f"the page still shows {stale} for {field.name}, whose hidden select holds {now}"
            remedy = Remedy("click", "choose in the list that the page draws, with {}")
            raise CapdError("ACTION_FAILED", problem, remedy, value=" | ".join(now))

    with giving_input(field.tab):
        await field.close_picker()
        labels += await _set_options(field, names)
    return field.read_back(confirm)


async def _selected_labels(field: Field) -> list[str]:
    if not await field.do("isConnected"):
        async with field.successor() as redrawn:
            if redrawn and redrawn.kind == "select":
                return list(await redrawn.do("selectedLabels"))
    return list(await field.do("selectedLabels"))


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


async def _is_in_state(field: Field, state: str) -> bool:
    """The page may have drawn the box anew, or removed it, as a list of things to do does."""
    if await field.do("isConnected"):
        return bool(await field.do(state))
    async with field.successor() as redrawn:
        return bool(redrawn is None or await field.do(state) or await redrawn.do(state))


async def choose_drawn(field: Field, names: list[str], *, is_open: bool = False) -> ReadBack:
    """Click each option in a list that a script draws, and close that, as a person would."""

    async def confirm() -> None:
        for name in names:
            if not await read_until(partial(field.do, "isChosen", name), seconds=_LATE_OPTIONS_SECONDS):
                if not await field.do("isConnected") and await field.do("pageShows", name):
                    continue  # the page has drawn all of it anew
                problem = f"{field.name} does not show {name!r} after a click on it"
                raise CapdError("ACTION_FAILED", problem, value=await field.do("shownChoice"))
            if await read_until(partial(field.do, "formLacks", name), operator.not_, _LATE_OPTIONS_SECONDS):
                problem = f"{field.name} shows {name!r}, but its hidden select does not hold it"
                raise CapdError("ACTION_FAILED", problem, value=await field.do("shownChoice"))

    with giving_input(field.tab):
        chosen_before = await _click_options(field, names, is_open=is_open)
        with unless_it_navigates(field.tab):
            # Where several can be chosen and none says that it is, a click may have undone one.
            await _click_options(
                field, [name for name in chosen_before if not await _stays_chosen(field, name)]
            )
    return field.read_back(confirm)


async def _click_options(field: Field, names: list[str], *, is_open: bool = False) -> list[str]:
    """Returns those that the field showed already."""
    chosen_before = []
    for name in names:
        if await field.do("holdsAlready", name):
            continue
        await _open_at(field, name, is_open=is_open and name == names[0])
        if await field.do("isAmongSeveral", name):
            continue
        if await field.do("isChosen", name):
            chosen_before.append(name)
        await MouseTarget(
            field.tab, f"click that option of {field.name}", partial(_option, field, name)
        ).click()
    with unless_it_navigates(field.tab):
        if names:
            await _confirm_dialog(field)
        await _close(field)
    return chosen_before


async def _confirm_dialog(field: Field) -> None:
    if not (button := await field.script.part("confirmer")):
        return
    target = MouseTarget(
        field.tab, f"confirm the choice in {field.name}", lambda: nullcontext([button, *field.frames])
    )
    try:
        with button, trio.move_on_after(min(_LATE_OPTIONS_SECONDS, time_left() / 2)):
            await target.click()
    except CapdError:
        if await field.do("hasDialog"):  # or else it has closed by itself
            raise


async def _stays_chosen(field: Field, name: str) -> bool:
    return bool(await read_until(partial(field.do, "isChosen", name), operator.not_, _CLOSING_SECONDS))


async def search_for(field: Field, text: str) -> None:
    await select_all(field.tab, field.modifier)
    await field.tab.channel.call("Input.insertText", text=text[:-1])
    await type_character(field.tab, text[-1].replace("\n", " "))  # some lists wait for a key


async def _open_at(field: Field, name: str, *, is_open: bool) -> None:
    """Open the list, and search it if it is long, until it offers that option."""
    if not is_open and not await field.do("isOpen") and not await field.do("offers", name):
        await field.click("open")
    labels = await read_until(partial(field.do, "optionLabels"), seconds=_UNSEARCHED_SECONDS)
    if not labels and await field.do("staysShut") and not await field.do("focus", False):
        await press_key(field.tab, "Alt+ArrowDown")  # the key that its role promises
        labels = await read_until(partial(field.do, "optionLabels"), seconds=_UNSEARCHED_SECONDS)
    searched = name and not await field.do("offers", name) and await field.do("canBeSearched")
    if searched:
        await search_for(field, name)
        await read_until(partial(field.do, "offers", name), seconds=_LATE_OPTIONS_SECONDS)
    seen = dict.fromkeys(labels)
    with trio.move_on_after(time_left() * 0.75) as scrolling:
        if await _scroll_to(field, name, seen, patience=0 if searched else _LATE_OPTIONS_SECONDS):
            return
    if searched:
        await select_all(field.tab, field.modifier)
        await press_key(field.tab, "Backspace")
    await _close(field)
    if scrolling.cancelled_caught:
        problem = f"the list of {field.name} goes on, and that option is not among its first {len(seen)}"
        raise CapdError("TIMEOUT", problem, MORE_TIME)
    raise _no_such_option(field, name, list(seen))


async def _scroll_to(field: Field, name: str, seen: dict[str, None], patience: float) -> bool:
    """Go through the whole list, which may be virtual, or load more at its end. Adds its labels to `seen`."""

    async def gets_further() -> bool:
        seen.update(dict.fromkeys(await field.do("optionLabels")))
        return bool(await field.do("offers", name) or await field.do("scrollOptions", False))

    if not await field.do("offers", name):
        await field.do("scrollOptions", True)
    while not await field.do("offers", name):
        if not await read_until(gets_further, seconds=patience):
            return False
    return True


@asynccontextmanager
async def _option(field: Field, name: str) -> AsyncIterator[Element]:
    if not (option := await field.script.part("option", name)):
        yield []
        return
    with option:
        if await field.do("isDisabled", name):
            raise CapdError("BAD_REQUEST", f"cannot select in {field.name}: that option is disabled")
        yield [option, *field.frames]


async def _close(field: Field) -> None:
    """A list in which several can be chosen stays open, and may apply them only when it closes."""

    async def is_closed() -> bool:
        return not await field.do("isExpanded")

    if not await read_until(is_closed, seconds=_CLOSING_SECONDS):
        await field.do("leave")
        if not await read_until(is_closed, seconds=_CLOSING_SECONDS):
            await field.do("comeBack")
            await press_key(field.tab, "Escape")
    elif await read_until(partial(field.do, "hasUnmarkedList"), operator.not_, _CLOSING_SECONDS):
        await field.do("leave")  # no Escape, which might close a dialog instead
        await read_until(partial(field.do, "hasUnmarkedList"), operator.not_)


def _no_such_option(field: Field, name: str, labels: list[str]) -> CapdError:
    listed = ", ".join(repr(excerpt(label, 80)) for label in labels[:_LISTED_OPTIONS]) or "none"
    if len(labels) > _LISTED_OPTIONS:
        listed += f" and {len(labels) - _LISTED_OPTIONS} more{did_you_mean(name, labels)}"
    return CapdError("NOT_FOUND", f"{field.name} has no such option; it has {listed}")
