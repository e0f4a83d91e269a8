"""`fill`, which sets a field's exact value, and `type` and `press`, which send keys."""

import re
from functools import partial
from itertools import permutations

from ...wire.errors import CapdError
from ...wire.operations.actions import Fill, Press, Type
from ...wire.remedies import Remedy
from ..tabs.tab import Tab
from .choices import choose, choose_drawn
from .fields import Field, field_at, focused_field, point_for_video, read_until, unless_it_navigates
from .input import giving_input, press_key, select_all, type_keys
from .keys import key_events
from .secret_fields import learn_before_keys, learn_held, learn_in_focused_field, learn_key

_SHOWN_CHARACTERS = 2_000


async def fill(tab: Tab, operation: Fill) -> None:
    await point_for_video(tab, operation.selector)
    async with field_at(tab, operation.selector) as field:
        if field.kind == "select":
            return await choose(field, [operation.text])
        if field.kind == "other" and field.is_list:
            return await choose_drawn(field, operation.text)
        if field.kind not in ("line", "textarea", "editor", "code", "picker"):
            raise field.wrong_kind("fill")
        checked = await field.do("check", _with_plain_line_ends(operation.text))
        if "problem" in checked:
            raise CapdError("BAD_REQUEST", f"cannot fill {field.name}: it {checked['problem']}")
        return await _fill(field, checked["value"])


async def type_text(tab: Tab, operation: Type) -> None:
    if operation.selector:
        await point_for_video(tab, operation.selector)
    text = _with_plain_line_ends(operation.text)
    finding = (
        field_at(tab, operation.selector, look_inside=False) if operation.selector else focused_field(tab)
    )
    async with finding as field:
        if field is None:
            with giving_input(tab):
                return await _send_keys(tab, None, operation)
        if field.kind == "select":
            return await choose(field, [text])
        if field.kind == "file" or (field.kind in ("checkbox", "radio") and text.strip()):
            raise field.wrong_kind("type in")
        if field.kind == "picker":
            return await _type_in_picker(field, text, operation)
        if operation.selector:
            await field.focus("type in")
        with giving_input(tab):
            await _send_keys(tab, field, operation)
            with unless_it_navigates(tab):
                await _check_typing(field, text)
    return None


async def press(tab: Tab, operation: Press) -> None:
    events = key_events(operation.key)  # refuses an unknown key before the focus moves
    if operation.selector:
        async with field_at(tab, operation.selector, look_inside=False) as field:
            await field.focus("press a key in", for_text=False)
    if character := "".join(event.get("text", "") for event in events):
        await learn_key(tab, character.strip("\r"))
    with giving_input(tab):
        await press_key(tab, operation.key)


async def _fill(field: Field, text: str) -> None:
    await field.focus("fill")
    if not await field.do("hasFocus"):  # or the text would land in another field
        raise CapdError("ACTION_FAILED", f"cannot fill {field.name}: it did not keep the focus")
    if field.is_secret:
        field.tab.group.secrets.learn_entered(text)
    with giving_input(field.tab):
        if field.kind in ("editor", "code"):
            value = await _fill_editor(field, text)
        else:
            value = await _fill_native(field, text)
        if value != text:
            await learn_held(field)
            raise _altered(
                field, value, Remedy("type", "if the field formats its text, use {}, which sends keys")
            )


async def _fill_native(field: Field, text: str) -> str:
    """Returns what it then holds."""
    if field.kind == "picker":
        await field.do("setValue", text)
    else:
        await field.do("selectText")
        await _replace_selection(field.tab, text)
    with unless_it_navigates(field.tab):
        return str(await read_until(partial(field.do, "text"), text.__eq__))
    return text


async def _fill_editor(field: Field, text: str) -> str:
    """Returns what it then holds. Pasted text escapes an editor's automatic indents and brackets."""
    await select_all(field.tab, field.modifier)
    if text and await field.do("paste", text):
        if await _editor_text(field, text) == text:
            return text
        await select_all(field.tab, field.modifier)
    await _replace_selection(field.tab, text)
    return await _editor_text(field, text)


async def _editor_text(field: Field, expected: str) -> str:
    """An editor may draw only some of its lines, but it hands over all of them when they are copied."""
    drawn: str = await field.do("text")
    if drawn.replace("\xa0", " ") == expected.replace("\xa0", " ") and (drawn or field.kind != "code"):
        return expected
    await select_all(field.tab, field.modifier)
    copied = await field.do("copy")
    await press_key(field.tab, "ArrowRight")  # the caret goes back to the end
    return drawn if copied is None else str(copied)


async def _replace_selection(tab: Tab, text: str) -> None:
    await (tab.channel.call("Input.insertText", text=text) if text else press_key(tab, "Delete"))


async def _send_keys(tab: Tab, field: Field | None, operation: Type) -> None:
    if operation.clear:
        if field and field.kind == "code":
            await select_all(tab, field.modifier)
        else:
            await tab.channel.call("Input.dispatchKeyEvent", type="rawKeyDown", commands=["selectAll"])
        await press_key(tab, "Backspace")
    # Enter may move the focus, as from a name to its password. In an editor it only begins a line.
    text = _with_plain_line_ends(operation.text)
    first, *later = re.split(r"(?<=\n)(?=.)", text) if field and field.kind == "line" else [text]
    await learn_before_keys(field, first.removesuffix("\n"))
    await type_keys(tab, first, operation.delay_ms)
    await learn_held(field)
    for line in later:
        await learn_in_focused_field(tab, line.removesuffix("\n"))
        await type_keys(tab, line, operation.delay_ms)


async def _check_typing(field: Field, text: str) -> None:
    """Fail if an editor has added indents, brackets or completions to what was typed."""
    text = text.rstrip("\n")
    if field.kind not in ("code", "editor") and not (field.kind == "textarea" and "\n" in text):
        return
    value = await field.do("text")
    if text in value:
        return
    if field.kind == "code":
        if text in (value := await _editor_text(field, text)):
            return
    elif not _is_scattered_in(text, value):
        return  # the page has used the keys up, as a chat sends a line
    raise _altered(field, value, Remedy("fill", "{} sets the exact text"))


async def _type_in_picker(field: Field, text: str, operation: Type) -> None:
    """Takes a value as `fill` does, or else the digits in the order in which the field shows them."""
    checked = await field.do("check", text.rstrip("\n"))
    if "value" in checked:
        await _fill(field, checked["value"])
    else:
        before = await field.do("text")
        await field.focus("type in")
        await type_keys(field.tab, text.rstrip("\n"), operation.delay_ms)
        if not _has_the_digits(await field.do("text"), text):
            await field.do("setValue", before)
            raise CapdError("BAD_REQUEST", f"cannot type that in {field.name}: it {checked['problem']}")
    if text.endswith("\n"):
        with giving_input(field.tab):
            await press_key(field.tab, "Enter")


def _has_the_digits(value: str, typed: str) -> bool:
    if re.search(r"(?i)[ap]m?\s*$", typed):
        value = re.sub(r"(\d\d)(?=:)", lambda hour: str(int(hour[1]) % 12 or 12), value, count=1)
    digits = "".join(group.zfill(2) for group in re.findall(r"\d+", typed))
    parts = [part.zfill(2) for part in re.findall(r"\d+", value)]
    return len(parts) > 1 and digits in map("".join, permutations(parts))


def _is_scattered_in(text: str, value: str) -> bool:
    remaining = iter(value)
    return all(character in remaining for character in "".join(text.split()))


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _altered(field: Field, value: str, remedy: Remedy) -> CapdError:
    """The value stays out of the message, which is logged."""
    message = f"the page changed the text in {field.name} after it was entered"
    return CapdError(
        "ACTION_FAILED", message, remedy, **({} if field.is_secret else {"value": value[:_SHOWN_CHARACTERS]})
    )
