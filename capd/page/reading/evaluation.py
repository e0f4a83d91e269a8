"""`eval`, and waiting for an expression."""

import re
from contextlib import suppress

import msgspec
import trio

from ...browser.refusals import DocumentGone, NotJson
from ...common.waiting import on_timeout, time_left
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.page import Eval
from ..inpage import main_world, read
from ..javascript import Value, value_of
from ..tabs.tab import Tab

_POLL_SECONDS = 0.02
_VALUE_BYTES, _VALUE_DEPTH = 1 << 20, 100
_FALSY = ("null", "false", "0", '""', "-0", "NaN", "0n")
_FUNCTION = re.compile(r"\s*(async\b\s*)?((\([^()]*\)|[\w$]+)\s*=>|function\s*\()")


async def evaluate_expression(tab: Tab, operation: Eval) -> Json:
    value = await _run_once(tab, operation.expression, by_value=not operation.discard)
    if value.object_id:
        tab.channel.post("Runtime.releaseObject", objectId=value.object_id)
    return {} if operation.discard else _as_result(value)


async def value_or_null(tab: Tab, expression: str) -> object:
    """Run a client's code, and return its value, or None if that is no JSON or is past the limits."""
    value = await _run_once(tab, expression, by_value=False)
    encoded = bytes(value.value)
    with suppress(CapdError, msgspec.DecodeError):
        if value.object_id:
            try:
                text = await main_world.to_json(tab.channel, value.object_id, _VALUE_BYTES, _VALUE_DEPTH)
            finally:
                tab.channel.post("Runtime.releaseObject", objectId=value.object_id)
            encoded = (text or "null").encode()
        return msgspec.json.decode(encoded) if len(encoded) <= _VALUE_BYTES else None
    return None


async def _run_once(tab: Tab, expression: str, *, by_value: bool) -> Value:
    """Run a client's code exactly once, and word Chrome's refusals for that client."""
    expression = await _called_if_function(tab, expression)
    try:
        return await _run(tab, expression, await _awaits_at_top_level(tab, expression), by_value=by_value)
    except DocumentGone:
        problem = "the expression cannot finish: the page navigated away, or nothing can resolve its promise"
        raise CapdError("JS_ERROR", problem) from None
    except NotJson as error:
        raise CapdError("JS_ERROR", f"the value cannot be written as JSON: {error}") from None


async def wait_for_expression(tab: Tab, expression: str) -> Json:
    """Poll an expression until it is truthy. If it throws, what it looks at may not exist yet."""
    last = "it never finished"
    with on_timeout(lambda: CapdError("TIMEOUT", f"`expression` did not become truthy in time: {last}")):
        expression = await _called_if_function(tab, expression)
        while True:
            try:
                value = await _run(tab, expression, await _awaits_at_top_level(tab, expression))
                shown = value.unserializable_value or bytes(value.value)[:8].decode(errors="replace")
                if shown not in _FALSY:
                    return _as_result(value)
                last = f"it was last {shown}"
            except NotJson:
                return {"value": {}}
            except CapdError as error:
                if not isinstance(error, DocumentGone) and not await _is_thrown_by(tab, expression, error):
                    raise
                last = error.message
            await trio.sleep(_POLL_SECONDS)


async def _run(tab: Tab, expression: str, top_level_await: bool, *, by_value: bool = True) -> Value:
    call = tab.channel.send(
        "Runtime.evaluate",
        expression=expression,
        awaitPromise=True,
        returnByValue=by_value,
        userGesture=True,
        replMode=top_level_await,  # only this mode allows it, but it does not await a promise at the end
        timeout=time_left() * 1000 + 100,  # so that an endless loop does not keep the page
    )
    return await value_of(call)


async def _called_if_function(tab: Tab, expression: str) -> str:
    """Nobody wants an unnamed function itself, which is no JSON and always truthy."""
    call = f"({expression.rstrip().removesuffix(';')}\n)()"
    return call if _FUNCTION.match(expression) and await _compiles(tab, call) else expression


async def _awaits_at_top_level(tab: Tab, expression: str) -> bool:
    return "await" in expression and not await _compiles(tab, expression)


async def _is_thrown_by(tab: Tab, expression: str, error: CapdError) -> bool:
    """Tell an exception of running code, such as `JSON.parse`'s, from code that can never run."""
    if error.code != "JS_ERROR" or not error.message.startswith("SyntaxError"):
        return error.code == "JS_ERROR"
    return await _compiles(tab, expression, may_await="await" in expression)


async def _compiles(tab: Tab, source: str, *, may_await: bool = False) -> bool:
    return await tab.loading.of_one_document(lambda: read.compiles(tab.channel, source, may_await))


def _as_result(value: Value) -> Json:
    if value.unserializable_value is None:
        return {"value": value.value}
    if value.unserializable_value == "-0":
        return {"value": 0}
    return {"value": None, "unserializable": value.unserializable_value}
