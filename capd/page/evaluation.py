"""`eval`, and waiting for an expression."""

import trio

from ..common.waiting import on_timeout, time_left
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.operations.page import Eval
from .javascript import Handle, Value, context_was_lost, value_of
from .tab import Tab

_POLL_SECONDS = 0.02
_FALSY = (b"null", b"false", b"0", b'""')
_NOT_JSON = ("reference chain is too long", "returned by value", "Failed to convert response")


async def evaluate_expression(tab: Tab, operation: Eval) -> Json:
    try:
        value = await _run(tab, operation.expression, by_value=not operation.discard)
    except CapdError as error:
        if context_was_lost(error):
            raise CapdError("JS_ERROR", "the page navigated away before the expression finished") from None
        raise
    if value.object_id:
        Handle(tab.channel, value.object_id).release()
    return {} if operation.discard else _as_result(value)


async def wait_for_expression(tab: Tab, expression: str) -> Json:
    """An exception counts as "not yet", since what the expression looks at may not exist yet."""
    last = "it never finished"
    with on_timeout(lambda: CapdError("TIMEOUT", f"`expression` did not become truthy in time: {last}")):
        while True:
            try:
                value = await _run(tab, expression)
                if len(value.value) > 5 or bytes(value.value) not in _FALSY:
                    return _as_result(value)
                last = f"it was last {bytes(value.value).decode()}"
            except CapdError as error:
                if any(words in error.message for words in _NOT_JSON):
                    return {"value": {}}
                if not context_was_lost(error) and (error.code != "JS_ERROR" or _did_not_compile(error)):
                    raise
                last = error.message
            await trio.sleep(_POLL_SECONDS)


async def _run(tab: Tab, expression: str, *, by_value: bool = True, top_level_await: bool = False) -> Value:
    call = tab.channel.send(
        "Runtime.evaluate",
        expression=expression,
        awaitPromise=True,
        returnByValue=by_value,
        userGesture=True,
        replMode=top_level_await,
        timeout=time_left() * 1000 + 100,  # so that an endless loop does not keep the page
    )
    try:
        return await value_of(call)
    except CapdError as error:
        # Only REPL mode allows `await` outside a function, but it does not await a promise at the end.
        if _did_not_compile(error) and "await" in expression:
            if not top_level_await:
                return await _run(tab, expression, by_value=by_value, top_level_await=True)
        elif any(words in error.message for words in _NOT_JSON):
            raise CapdError("JS_ERROR", f"the value cannot be written as JSON: {error}") from None
        raise


def _did_not_compile(error: CapdError) -> bool:
    """One that was thrown while the code ran has a stack."""
    return error.message.startswith("SyntaxError") and "\n" not in error.message


def _as_result(value: Value) -> Json:
    if value.unserializable_value is None:
        return {"value": value.value}
    if value.unserializable_value == "-0":
        return {"value": 0}
    return {"value": None, "unserializable": value.unserializable_value}
