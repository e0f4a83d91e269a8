"""Ends an edit as a person does, by leaving the field, and reads back what the page has made of it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import NamedTuple

from ...common.waiting import time_left
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.actions import Fill, Type
from ...wire.remedies import Remedy
from ..inpage.dom import next_frames
from ..waiting import settling
from .choices import choose_drawn, search_for
from .fields import Field, read_until
from .input import press_key, submitting, unless_it_navigates
from .outcome import ReadBack
from .secret_fields import learn_held

_ANSWER_SECONDS = 0.7
_SUGGESTIONS_SECONDS = 3  # for a field that says that it has some
_LISTED_SUGGESTIONS = 10
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
_DATE = re.compile(r"(\d{4}(-\d\d?){2}|(\d\d?[-/.]){2}\d{4})( \d\d?(:\d\d?){1,2})?")


class _Reading(NamedTuple):
    text: str
    told: str | None  # to assistive technology
    is_painted: bool
    is_secret: bool


class _Offer(NamedTuple):
    """What had opened beside a field before it was left."""

    entered: str
    labels: list[str]
    is_exact: bool  # one of them is the text


@dataclass
class Edit:
    """Text that has been entered into a field."""

    field: Field
    operation: Fill | Type
    text: str

    async def submit(self) -> Json | ReadBack:
        """End with Enter. A text that the page has changed is not sent."""
        field, place = self.field, None
        with unless_it_navigates(field.tab):
            if field.has_options and await field.do("optionLabels"):  # Enter would take a stale one
                await self._let_page_answer()
                await self._retype_if_unheard()
            await self._require_held()
            # Enter may put a suggestion in the text's stead.
            if field.kind == "picker" or (
                field.kind == "line"
                and not (field.is_list or field.is_secret or await field.do("hasNewsBeside"))
            ):
                place = await field.do("place")
        async with submitting(field.tab) as result:
            await press_key(field.tab, "Enter")
        return result or field.read_back(partial(self._confirm_after_enter, place))

    async def _confirm_after_enter(self, place: str | None) -> Json:
        """A page that has taken the text may empty, close or move the field, or show the text elsewhere."""
        field = self.field
        if (
            place
            and await field.do("isShown")
            and await field.do("place") == place
            and (held := await self._difference())
            and held.text
            and not _is_typed(held.text, self.text)
            and not await field.do("pageShows", self.text)
        ):
            raise field.altered(held.text, when="when Enter was pressed")
        return await self._objection()

    async def _retype_if_unheard(self) -> None:
        """Some lists filter only for a key that writes something."""
        field = self.field
        if (
            isinstance(self.operation, Fill)
            and field.has_options
            and field.kind in ("line", "textarea")
            and self.text
            and "\n" not in self.text
            and not _any_holds(await field.do("optionLabels"), self.text)
            and await field.do("hasFocus")
            and await field.do("text") == self.text
        ):
            await self._search(self.text)

    async def _search(self, text: str) -> None:
        if self.operation.wait_until == "settled":
            await settling.watch(
                self.field.tab
            )  # or the timers that it sets again pass for the page's routine
        await search_for(self.field, text)
        await self._let_page_answer()

    async def commit(self) -> Json | ReadBack:
        field = self.field
        if field.kind == "code":  # it keeps no text back
            return {}
        await self._let_page_answer()
        await self._retype_if_unheard()
        if not await field.do("canBeLeft"):
            return field.read_back(self._confirm_in_place)
        offer = None
        if field.kind != "picker" and (
            (labels := await field.do("optionLabels")) or await field.do("hasNewsBeside")
        ):
            entered = await field.do("text")
            offer = _Offer(entered, labels, await field.do("offers", entered))
        await field.do("leave")
        return field.read_back(partial(self._confirm_after_leaving, offer))

    async def _require_held(self) -> None:
        if self.field.kind != "code" and (held := await read_until(self._difference, _is_none)) is not None:
            await learn_held(self.field)
            raise self._changed(held)

    async def _confirm_in_place(self) -> Json:
        if await self.field.do("isShown"):
            await self._require_held()
        else:
            await self._confirm_if_redrawn()  # or the page has taken the text, and moved on
        return await self._objection() | await self._suggestions()

    async def _confirm_if_redrawn(self) -> bool:
        field = self.field
        async with field.successor() as redrawn:
            if redrawn is None or (redrawn.tag, redrawn.label) != (field.tag, field.label):
                return False
            if await redrawn.do("isOutOfSight"):
                return False
            await Edit(redrawn, self.operation, self.text)._require_held()
            await redrawn.do("comeBack")
            return True

    async def _confirm_after_leaving(self, offer: _Offer | None) -> Json | None:
        if await self.field.do("isShown"):
            if offer and (result := await self._if_it_only_searches(offer)) is not None:
                return result
            await self._require_held()
            await learn_held(self.field)
            objection = await self._objection()  # first, since the focus may clear it
            return objection | await self._come_back(offer, is_dropped=False)
        if (
            await self._confirm_if_redrawn()
            or self.field.is_secret
            or await self.field.do("pageShows", self.text)
        ):
            return None
        problem = f"{self.field.name} closed when it was left, and the page does not show its text"
        raise CapdError("ACTION_FAILED", problem, Remedy("submit", "to end with Enter instead, give {}"))

    async def _if_it_only_searches(self, offer: _Offer) -> Json | None:
        """A field that drops its text when it is left takes only its options. Choose one, or reopen them."""
        field, is_fill = self.field, isinstance(self.operation, Fill)
        if not offer.entered or (await field.do("text") and await self._difference() is None):
            return None
        if offer.is_exact and is_fill:
            choice = await choose_drawn(field, [offer.entered])
            await self._let_page_answer()
            return await choice.confirm() or {}
        if _any_holds(offer.labels, offer.entered) or (offer.labels and field.has_options and not is_fill):
            return await self._come_back(offer, is_dropped=True)
        return None

    async def _come_back(self, offer: _Offer | None, *, is_dropped: bool) -> Json:
        """Give the field the focus again, and bring back what leaving it has closed."""
        field = self.field
        await field.do("comeBack")
        suggests = field.kind == "line" or (field.kind == "textarea" and field.has_options)
        if offer is None or not offer.entered or not suggests or not await field.do("hasFocus"):
            return {}
        if is_dropped or not await field.do("optionLabels" if offer.labels else "hasNewsBeside"):
            await self._search(offer.entered)
            if offer.labels:
                await read_until(partial(field.do, "optionLabels"), seconds=_SUGGESTIONS_SECONDS)
        if is_dropped:
            await field.do("markAsSearch")
        return await self._suggestions()

    async def _objection(self) -> Json:
        """The field holds the text, but the page may mark it as wrong."""
        objection = await self.field.do("objection", self.text)
        return {"invalid": [objection]} if objection else {}

    async def _suggestions(self) -> Json:
        """What else opens beside a field, such as a calendar, has nothing to do with its text."""
        labels = [] if self.field.is_secret else await self.field.do("optionLabels")
        if labels and (self.field.has_options or _any_holds(labels, self.text)):
            return {"suggestions": [label[:80] for label in labels[:_LISTED_SUGGESTIONS]]}
        return {}

    async def _let_page_answer(self) -> None:
        operation, tab = self.operation, self.field.tab
        if operation.wait_until != "settled" or operation.wait_ms == 0:
            return await next_frames(tab.channel)
        seconds = _SUGGESTIONS_SECONDS if self.field.is_list else _ANSWER_SECONDS
        await settling.settle(tab, min(seconds, time_left() / 4))
        return await self.field.wait_for_unseen_timers()

    async def _difference(self) -> _Reading | None:
        """What the field holds, if that is not the text."""
        held = _Reading(*await self.field.do("reading"))
        agrees = _is_filled if isinstance(self.operation, Fill) else _is_typed
        if (
            held.told
            and (told := _number_in(held.told)) is not None
            and _number_in(held.text) not in (None, told)
        ):
            return held._replace(text=held.told)
        if agrees(held.text, self.text) or not (held.text or held.is_painted):  # a terminal draws its own
            return None
        # A field of tags moves the text into the page, but for what follows the last separator.
        taken = self.text.removesuffix(held.text) if self.text.endswith(held.text) else ""
        for tags in ([taken], taken.split(","), taken.split()):
            if taken.strip(" ,") and await self.field.do("pageHasTags", [tag for tag in tags if tag.strip()]):
                return None
        return held

    def _changed(self, held: _Reading) -> CapdError:
        if self.field.has_options:
            remedies = [Remedy("select", "if it takes only its own options, use {}")]
        elif isinstance(self.operation, Fill):
            remedies = [Remedy("type", "if the field formats its text, use {}, which sends keys")]
        else:
            remedies = []
        self.field.is_secret |= held.is_secret
        return self.field.altered(held.text, *remedies)


def _any_holds(labels: list[str], text: str) -> bool:
    return any(text.casefold() in label.casefold() for label in labels)


def _is_none(value: object) -> bool:
    return value is None


def _number_in(text: str) -> Decimal | None:
    """Without a currency, a unit or the commas between thousands."""
    with suppress(InvalidOperation):
        return Decimal(re.sub(r"^[^\w.-]+|\s*[^\d\s.]{0,3}$|,(?=\d{3}\b)", "", text))
    return None


def _is_filled(held: str, text: str) -> bool:
    """A field may write a number in its own way."""
    is_same_number = _NUMBER.fullmatch(text) and _number_in(held) == Decimal(text)
    return (
        held.replace("\xa0", " ") == text.replace("\xa0", " ")
        or bool(is_same_number)
        or _is_same_date(held, text)
    )


def _is_same_date(held: str, text: str) -> bool:
    """But for leading zeros."""
    return (
        bool(_DATE.fullmatch(text)) and len({re.sub(r"\b0(?=\d\b)", "", each) for each in (held, text)}) == 1
    )


def _is_typed(held: str, text: str) -> bool:
    """A field may format keys, with its own case and punctuation. A number needs its sign and its point."""
    kept = set(text) if _NUMBER.fullmatch(text) else set()

    def essence(words: str) -> str:
        return "".join(each for each in words.casefold() if each.isalnum() or each in kept)

    return essence(text) in essence(held) or _is_filled(held, text)
