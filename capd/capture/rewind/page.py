"""A saved rewind's `index.html`, which needs no server."""

import hashlib
from base64 import b64encode
from importlib.resources import files

import msgspec

from ...common.stylesheet import base_stylesheet
from .. import timeline
from ..timeline import Row

FORMAT_VERSION = 2
MARK = b'<meta name="generator" content="capd rewind'


def render(rows: list[Row], start: float, places: list[tuple[float, float]], **facts: object) -> str:
    """`places` has two positions in the video for each row: where it begins, and where it is seen best."""
    import jinja2  # only here, to keep it out of the daemon's start

    own, shared = files(__package__), files(timeline)
    script = (shared / "rows.js").read_text("utf-8") + (own / "page.js").read_text("utf-8")
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment = jinja2.Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {}  # a row's details keep their order
    return environment.from_string((own / "page.html.jinja").read_text("utf-8")).render(
        version=FORMAT_VERSION,
        policy=f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src 'self' file: data:; media-src 'self' file:; base-uri 'none'",
        css=base_stylesheet() + (shared / "rows.css").read_text("utf-8"),
        script=script,
        data={
            "rows": msgspec.to_builtins(rows),
            "start": start,
            "places": places,
            "first": _first_shown(rows),
        },
        failures=sum(row.failed for row in rows),
        **facts,
    )


def _first_shown(rows: list[Row]) -> int | None:
    """The last step that failed. Else a failure of another kind, where the console's only echo the others."""

    def rank(index: int) -> tuple[bool, bool, bool, int]:
        row = rows[index]
        return row.failed, row.failed and row.kind == "step", row.failed and row.kind != "console", index

    return max(range(len(rows)), key=rank, default=None)
