"""The events that a key makes on a US keyboard. No I/O."""

import re
import string
from typing import NamedTuple

from ...wire import Json
from ...wire.errors import CapdError
from ...wire.suggestions import did_you_mean


class Key(NamedTuple):
    name: str
    code: str
    number: int
    text: str = ""


_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_NUMBERS = {
    "Backspace": 8, "Tab": 9, "Pause": 19, "CapsLock": 20, "Escape": 27, "PageUp": 33, "PageDown": 34,
    "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45,
    "Delete": 46, "ContextMenu": 93, **{f"F{n}": 111 + n for n in range(1, 13)},
}  # fmt: skip
_PUNCTUATION = {
    ";:": ("Semicolon", 186), "=+": ("Equal", 187), ",<": ("Comma", 188), "-_": ("Minus", 189),
    ".>": ("Period", 190), "/?": ("Slash", 191), "`~": ("Backquote", 192), "[{": ("BracketLeft", 219),
    "\\|": ("Backslash", 220), "]}": ("BracketRight", 221), "'\"": ("Quote", 222), " ": ("Space", 32),
    **{f"{n}{shifted}": (f"Digit{n}", 48 + n) for n, shifted in enumerate(")!@#$%^&*(")},
    **{c + c.lower(): (f"Key{c}", ord(c)) for c in string.ascii_uppercase},
}  # fmt: skip
_CHARACTERS = {c: Key(c, code, number, c) for cs, (code, number) in _PUNCTUATION.items() for c in cs}
_NAMED = {
    "Enter": Key("Enter", "Enter", 13, "\r"),
    "Space": _CHARACTERS[" "],
    **{name: Key(name, name, number) for name, number in _NUMBERS.items()},
    **{n: Key(n, f"{n}Left", k) for n, k in (("Shift", 16), ("Control", 17), ("Alt", 18), ("Meta", 91))},
}
# On macOS the system's menu carries these out, which a key that is sent to the page never reaches.
_META_COMMANDS = {"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo", "Z": "redo"}
_ALIASES = {"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "\n": "Enter"}
_BY_FOLDED_NAME = {name.casefold(): name for name in _NAMED} | _ALIASES


def is_key(character: str) -> bool:
    return character in _CHARACTERS or character == "\n"


def key_events(chord: str) -> list[Json]:
    """`Input.dispatchKeyEvent`'s parameters for a key or a chord, such as `Control+Shift+a`."""
    keys = [_key(name) for name in re.split(r"(?<=[^+])\+(?=.)", chord)]
    downs, ups, modifiers = [], [], 0
    for key in keys:
        if modifiers & _MODIFIER_BITS["Shift"] and key.text.isalpha():
            key = _CHARACTERS.get(key.text.upper(), key)
        event = {"key": key.name, "code": key.code, "windowsVirtualKeyCode": key.number}
        ups.append({**event, "type": "keyUp", "modifiers": modifiers})
        modifiers |= _MODIFIER_BITS.get(key.name, 0)
        text = "" if modifiers & ~_MODIFIER_BITS["Shift"] else key.text
        if modifiers & _MODIFIER_BITS["Meta"] and key.name in _META_COMMANDS:
            event["commands"] = [_META_COMMANDS[key.name]]
        downs.append(
            {**event, "type": "keyDown" if text else "rawKeyDown", "text": text, "modifiers": modifiers}
        )
    return downs + ups[::-1]


def _key(name: str) -> Key:
    if known := _BY_FOLDED_NAME.get(name.casefold()):
        return _NAMED[known]
    if len(name) == 1:
        return _CHARACTERS.get(name, Key(name, "", 0, name))
    raise CapdError("BAD_REQUEST", f"unknown `key` {name[:100]!r}{did_you_mean(name, _NAMED)}")
