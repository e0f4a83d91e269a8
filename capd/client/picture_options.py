"""What to picture: the options of `screenshot` that `shot` and `bulk` share."""

from typing import Any

import msgspec

from ..wire.operations.stills import PICTURE_OPTIONS

_FIELDS = [(each.name, each.annotation, each.default) for each in PICTURE_OPTIONS]
_Declared: Any = msgspec.defstruct("Declared", _FIELDS, frozen=True, kw_only=True)


class PictureOptions(_Declared, frozen=True, kw_only=True):  # type: ignore[misc,call-arg]
    """Each field of `screenshot` that has a flag."""

    @classmethod
    def take_from(cls, keywords: dict[str, Any]) -> "PictureOptions":
        """Remove these options from a caller's keywords, and check them. Raises ValueError."""
        given = {}
        for each in PICTURE_OPTIONS:
            if (value := keywords.pop(each.name, None)) is not None:
                given[each.name] = [value] if each.default == () and isinstance(value, str) else value
        return msgspec.convert(given, cls)

    def for_a_job(self) -> "PictureOptions":
        """There, a height alone asks for the full page down to it."""
        is_full = self.full_page or bool(self.max_height and not self.selector)
        return msgspec.structs.replace(self, full_page=is_full)

    def given(self) -> dict[str, Any]:
        """Return those that are set, as keywords of the operation."""
        values = ((each, getattr(self, each.name)) for each in PICTURE_OPTIONS)
        return {each.name: value for each, value in values if value != each.default}

    def recorded(self) -> dict[str, Any]:
        """Return them for `job.json`."""
        given = self.given()
        flags = ((each, each.option.flag) for each in PICTURE_OPTIONS)
        values = {each.wire_name: flag.record(given.get(each.name)) for each, flag in flags if flag}
        return {name: value for name, value in values.items() if value is not None}
