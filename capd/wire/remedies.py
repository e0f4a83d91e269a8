"""What would cure an error or a note, as data, so that each front end can say it in its own terms."""

from collections.abc import Callable, Iterable

from msgspec import Struct


class Remedy(Struct, frozen=True):
    """A field or an operation, by its name on the socket, and advice that has `{}` in the name's place."""

    name: str
    advice: str

    def calling_it(self, name: str) -> str:
        return self.advice.replace("{}", name)


# It returns None for a remedy that its users do not have.
Wording = Callable[[Remedy], str | None]

MORE_TIME = Remedy("timeoutMs", "raise {}")


def as_field(remedy: Remedy) -> str:
    """The wording of the socket and of Python."""
    return remedy.calling_it(f"`{remedy.name}`")


def with_advice(cause: str, remedies: Iterable[Remedy], wording: Wording) -> str:
    advice = dict.fromkeys(filter(None, map(wording, remedies)))
    return f"{cause}; {', or '.join(advice)}" if advice else cause
