"""Learns what goes into a secret field, so that it stays out of files whatever the page then does with it."""

from ..tabs.tab import Tab
from .fields import Field, focused_field
from .input import unless_it_navigates


async def learn_before_keys(field: Field | None, text: str) -> None:
    """Keys go after what the field holds."""
    if field and field.is_secret:
        for entered in (text, await field.do("text") + text):
            field.tab.group.secrets.learn_entered(entered, by_keys=True)


async def learn_held(field: Field | None) -> None:
    """Learn a field's value as the page has made it, which may have formatted it or cut it short."""
    if field and field.is_secret:
        with unless_it_navigates(field.tab):
            field.tab.group.secrets.learn_entered(await field.do("text"))


async def learn_in_focused_field(tab: Tab, text: str) -> None:
    with unless_it_navigates(tab):
        async with focused_field(tab) as field:
            await learn_before_keys(field, text)


async def learn_key(tab: Tab, character: str) -> None:
    """Call it before the key is pressed."""
    with unless_it_navigates(tab):
        async with focused_field(tab) as field:
            if field and field.is_secret:
                tab.group.secrets.learn_key(await field.do("text"), character)
