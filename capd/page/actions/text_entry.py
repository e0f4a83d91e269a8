"""`fill`, which sets a field's exact value, and `type` and `press`, which send keys."""

import re
from itertools import permutations

import trio

from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.actions import Fill, Press, Type
from ...wire.remedies import Remedy
from ..tabs.tab import Tab
from .choices import choose, choose_drawn
from .commit import Edit
from .fields import SLIDING, Field, field_at, focused_field
from .input import (
    giving_input,
    keystroke,
    press_key,
    select_all,
    submitting,
    type_character,
    unless_it_navigates,
)
from .keys import key_events
from .outcome import Done
from .pointer import point_for_video
from .secret_fields import learn_before_keys, learn_held, learn_in_focused_field, learn_key
from .sliders import slide

_TEXT_KINDS = ("line", "textarea", "editor", "code", "picker")
# The first keys of a line wait for a frame. The rest wait only for their listeners, or prose would be slow.
_PACED_KEYS = 64


async def fill(tab: Tab, operation: Fill) -> Done:
    await point_for_video(tab, operation.selector)
    async with field_at(tab, operation.selector) as field:
        if field.kind not in (*_TEXT_KINDS, "select", "slider") and not field.is_list:
            raise field.wrong_kind("fill", *[SLIDING] if await field.do("mayBeSlider") else [])
        await field.begin_edit()
        if field.kind not in _TEXT_KINDS:
            return await _set(field, operation)
        checked = await field.do("check", _with_plain_line_ends(operation.text))
        if "problem" in checked:
            raise CapdError("BAD_REQUEST", f"cannot fill {field.name}: it {checked['problem']}")
        await field.wait_until_in_sight("fill")
        await field.focus("fill")
        if field.kind == "picker":
            await field.close_picker()
        with giving_input(tab):
            async with keystroke(tab):
                await _enter(field, checked["value"])
            return await _commit(Edit(field, operation, checked["value"]))
    return None


async def type_text(tab: Tab, operation: Type) -> Done:
    if operation.selector:
        await point_for_video(tab, operation.selector)
    text = _with_plain_line_ends(operation.text)
    finding = (
        field_at(tab, operation.selector, look_inside=False) if operation.selector else focused_field(tab)
    )
    async with finding as field:
        if field is None:
            return await _type_unchecked(tab, None, operation)
        if field.kind == "file" or (field.kind in ("checkbox", "radio") and text.strip()):
            raise field.wrong_kind("type in")
        await field.begin_edit()
        if field.kind == "select":
            return await _set(field, operation)
        if operation.selector:
            if field.kind in _TEXT_KINDS and not await field.do("hasFocus"):
                await field.wait_until_in_sight("type in")
            await field.focus("type in")
        if field.kind == "picker":
            await field.close_picker()
        if field.kind not in _TEXT_KINDS or (field.kind == "line" and "\n" in text.removesuffix("\n")):
            return await _type_unchecked(tab, field, operation)
        if field.kind in ("line", "picker") and text.endswith("\n"):
            operation.text, operation.submit = (text := text[:-1]), True
        with giving_input(tab):
            if field.kind == "picker":
                return await _commit(Edit(field, operation, await _type_in_picker(field, text, operation)))
            await _send_keys(tab, field, operation)
            with unless_it_navigates(tab):
                await _refuse_additions(field, text)
            # Each earlier line may have been sent, as in a chat.
            return await _commit(Edit(field, operation, text.rpartition("\n")[2]))
    return None


async def press(tab: Tab, operation: Press) -> Json:
    events = key_events(operation.key)  # refuses an unknown key before the focus moves
    if operation.selector:
        async with field_at(tab, operation.selector, look_inside=False) as field:
            await field.focus("press a key in", for_text=False)
    if character := "".join(event.get("text", "") for event in events):
        await learn_key(tab, character.strip("\r"))
    if character in ("\r", " "):
        async with submitting(tab) as result:
            await press_key(tab, operation.key)
        return result
    with giving_input(tab):
        await press_key(tab, operation.key)
    return {}


async def _commit(edit: Edit) -> Done:
    if edit.operation.submit and not edit.field.tab.loading.leaving:
        return await edit.submit()
    with unless_it_navigates(edit.field.tab):
        return await edit.commit()
    return None


async def _set(field: Field, operation: Fill | Type) -> Done:
    """Give its value to a field that takes no text."""
    if field.kind == "slider":
        read_back = await slide(field, operation.text)
    else:
        read_back = await (choose if field.kind == "select" else choose_drawn)(field, [operation.text])
    if not operation.submit:
        return read_back
    with read_back.held, unless_it_navigates(field.tab):
        await read_back.confirm()
    return await press(field.tab, Press(key="Enter"))


async def _type_unchecked(tab: Tab, field: Field | None, operation: Type) -> Json:
    """For keys that no one field is to hold: a page's shortcuts, or a form's lines."""
    ends_with_enter = operation.submit or operation.text.endswith("\n")
    if not operation.submit:
        operation.text = _with_plain_line_ends(operation.text).removesuffix("\n")
    with giving_input(tab):
        await _send_keys(tab, field, operation)
        return await press(tab, Press(key="Enter")) if ends_with_enter else {}
    return {}


async def _enter(field: Field, text: str) -> None:
    """Make the text all that the focused field holds."""
    if not await field.do("hasFocus"):  # or the text would land in another field
        raise CapdError("ACTION_FAILED", f"cannot fill {field.name}: it did not keep the focus")
    if field.is_secret:
        field.tab.group.secrets.learn_entered(text)
    if field.kind == "picker":
        await field.do("setValue", text)
    elif field.kind in ("line", "textarea"):
        await field.do("selectText")
        await _replace_selection(field.tab, text)
    elif (value := await _fill_editor(field, text)) != text:
        await learn_held(field)
        raise field.altered(value, Remedy("type", "if the field formats its text, use {}, which sends keys"))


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
    await _type_line(tab, field, first, operation.delay_ms)
    await learn_held(field)
    for line in later:
        await learn_in_focused_field(tab, line.removesuffix("\n"))
        await _type_line(tab, field, line, operation.delay_ms)


async def _type_line(tab: Tab, field: Field | None, text: str, delay_ms: float) -> None:
    """Each key waits until the page has handled the one before, which may move the focus."""
    is_paced = True
    for number, character in enumerate(text, start=1):
        await type_character(tab, character)
        if field and is_paced and number <= _PACED_KEYS:
            is_paced = False
            with unless_it_navigates(tab):
                is_paced = await field.do("afterKey", number < len(text))
        if delay_ms:
            await trio.sleep(delay_ms / 1000)


async def _refuse_additions(field: Field, text: str) -> None:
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
    raise field.altered(value, Remedy("fill", "{} sets the exact text"))


async def _type_in_picker(field: Field, text: str, operation: Type) -> str:
    """Takes a value as `fill` does, or else the digits in the order in which the field shows them."""
    checked = await field.do("check", text)
    if "value" in checked:
        await _enter(field, checked["value"])
        return str(checked["value"])
    before = await field.do("text")
    await _type_line(field.tab, field, text, operation.delay_ms)
    if not _has_the_digits(value := await field.do("text"), text):
        await field.do("setValue", before)
        raise CapdError("BAD_REQUEST", f"cannot type that in {field.name}: it {checked['problem']}")
    return str(value)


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
