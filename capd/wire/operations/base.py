"""What every operation has."""

from typing import Annotated, Any

from msgspec import Meta, Struct

DAY_MS = 86_400_000
DEFAULT_TIMEOUT_MS = 30_000


def doc(description: str, **constraints: Any) -> Meta:
    return Meta(description=description, **constraints)


Name = Annotated[str, Meta(min_length=1, max_length=256)]
FilePath = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]
Selector = Annotated[str, Meta(min_length=1)]
Cursor = Annotated[str, Meta(max_length=256)] | int
Globs = Annotated[list[Name], Meta(max_length=256)]


class Fields(Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    """A JSON object with camelCase keys, in which an unknown key is a mistake."""


class Operation(Fields, tag_field="kind", kw_only=True):
    label: Annotated[Name | None, doc("Names the result, for references and `after`.")] = None
    timeout_ms: Annotated[float, doc("How long the operation may take.", gt=0, le=DAY_MS)] = (
        DEFAULT_TIMEOUT_MS
    )
    references: Annotated[bool, doc("With false, every string is text, even `{{a.result}}`.")] = True

    @property
    def seconds(self) -> float:
        """How long the operation is given."""
        return self.timeout_ms / 1000

    @classmethod
    def kind(cls) -> str:
        return str(cls.__struct_config__.tag)


def given(**fields: object) -> list[str]:
    """The names of the fields that were set."""
    return [name for name, value in fields.items() if value is not None and value is not False]
