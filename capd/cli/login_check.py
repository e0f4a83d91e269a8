"""Whether the steps of `capd auth` logged anybody in. No I/O."""

from collections.abc import Sequence

from ..wire import Json
from ..wire.errors import CapdError, is_error_status


def require_login(before: Json, after: Json, steps: Sequence[Json]) -> None:
    """Judge by the results of `job.login`, if a password was entered between them."""
    if after["entries"] > before["entries"] and (sign := _sign_of_refusal(before, after, steps)):
        raise CapdError("ACTION_FAILED", f"the login failed, so nothing was saved: {sign}")


def _sign_of_refusal(before: Json, after: Json, steps: Sequence[Json]) -> str | None:
    is_new_page = after["loaderId"] != before["loaderId"]
    if is_new_page and is_error_status(after["httpStatus"]):
        return f"the page answered with HTTP {after['httpStatus']}"
    if after["state"] is None:
        return "the site has set no cookie and stored nothing; check the password"
    if not after["asksForPassword"]:
        return None
    if after["state"] == before["state"]:
        return "the page still asks for a password, and its cookies and storage are as they were"
    # A refusal may set cookies too, so only the steps' own word for success counts against the form.
    if is_new_page and not (steps and steps[-1].get("kind") == "wait" and "selector" in steps[-1]):
        return (
            "the page asks for a password again; "
            "if it is logged in all the same, end the steps with a `wait` for a `selector` that shows it"
        )
    return None
