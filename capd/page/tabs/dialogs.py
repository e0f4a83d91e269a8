"""Answers a session's alerts, confirms and prompts, and tells the operation that caused them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ...browser.connection import Channel
from ...wire import Json
from ...wire.excerpts import excerpt
from ...wire.notes import Note
from ...wire.remedies import Remedy

_QUESTIONS = ("confirm", "prompt")  # nobody has agreed to what these ask
_TO_ACCEPT = (
    Remedy("dialog", "to accept it, give the action {} accept"),
    Remedy("dialogs", "set {} to accept"),
)
_MOST_DIALOGS = 20
_MESSAGE_CHARACTERS = 1_000


@dataclass(eq=False)
class DialogLog:
    """The dialogs of one operation, and the answer that it wants for them."""

    answer: str | None = None
    prompt_text: str | None = None
    dialogs: list[Json] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def left_one_open(self) -> bool:
        return any(dialog["answer"] == "leave" for dialog in self.dialogs)

    def added_to(self, result: Json) -> Json:
        if self.notes:
            result = result | {"notes": [*result.get("notes", ()), *self.notes]}
        return result | ({"dialogs": self.dialogs} if self.dialogs else {})


class Dialogs:
    def __init__(self) -> None:
        self._logs: list[DialogLog] = []

    @contextmanager
    def logged(self, answer: str | None = None, prompt_text: str | None = None) -> Iterator[DialogLog]:
        """Log the block's dialogs. They get `answer`, whatever the session's option says."""
        log = DialogLog(answer or (None if prompt_text is None else "accept"), prompt_text)
        self._logs.append(log)
        try:
            yield log
        finally:
            self._logs.remove(log)

    def answer(self, channel: Channel, dialog: Json, policy: str | None) -> str:
        """Answer a dialog that has just opened, and return how. `policy` is the session's `dialogs`."""
        cause = next((log for log in reversed(self._logs) if log.answer), DialogLog())
        chosen = cause.answer or policy
        answer = chosen or ("dismiss" if dialog["type"] in _QUESTIONS else "accept")
        if answer != "leave":
            text = dialog.get("defaultPrompt", "") if cause.prompt_text is None else cause.prompt_text
            channel.post("Page.handleJavaScriptDialog", accept=answer == "accept", promptText=text)
        message = excerpt(dialog["message"], _MESSAGE_CHARACTERS)
        for log in self._logs:
            if len(log.dialogs) < _MOST_DIALOGS:
                log.dialogs.append({"type": dialog["type"], "message": message, "answer": answer})
                if answer == "dismiss" and not chosen and not log.notes:
                    log.notes.append(_dismissed(message))
        return answer


def _dismissed(message: str) -> Note:
    return Note("DISMISSED", f"the page asked {excerpt(message, 200)!r}, and capd answered no", _TO_ACCEPT)
