"""A saved rewind's `index.html`, which needs no server."""

import hashlib
from base64 import b64encode
from importlib.resources import files

import msgspec

from ...common.stylesheet import base_stylesheet
from .. import timeline
from ..timeline import Row

FORMAT_VERSION = 1
MARK = b'<meta name="generator" content="capd rewind'


def render(rows: list[Row], start: float, **facts: object) -> str:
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
        data={"rows": msgspec.to_builtins(rows), "start": start},
        failures=sum(row.failed for row in rows),
        **facts,
    )
