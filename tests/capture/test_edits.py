"""Styles that capd writes in a page are taken back exactly, in whatever order."""

import pytest

from capd.page.inpage.loader import standalone
from tests.support.picture_pages import show


@pytest.mark.parametrize(
    ("own", "meanwhile", "expected"),
    [
        ("", "", None),
        ("style='OVERFLOW-Y:scroll'", "", "OVERFLOW-Y:scroll"),
        ("style='overflow-y:scroll'", "x.style.color = 'red'", "color: red; overflow-y: scroll;"),
        ("", "x.style.overflow = 'clip'", "overflow: clip;"),
    ],
)
def test_stacked_styles_leave_the_pages_own(client, site, own, meanwhile, expected):
    show(client, site.page(f"<p id=x {own}>a"))
    client.eval(standalone("picture/edits.js", "toString"))
    left = client.eval(f"""{{
        const {{ makeEdits }} = globalThis[Symbol.for("capd")].require("picture/edits.js");
        const first = makeEdits(), second = makeEdits();
        first.restyle(x, "overflow", "hidden"); second.restyle(x, "overflow", "auto"); {meanwhile};
        first.undo(); const between = x.style.overflow; second.undo();
        [between, x.getAttribute("style")] }}""")
    assert left["value"] == ["auto", expected]
