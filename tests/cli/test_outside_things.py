"""The commands in an ASCII locale, with a store that cannot work, and with an extra missing."""

import json

from capd.common import extras
from tests.support.pictures import GREEN, colours, picture

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_captures_are_made_in_an_ascii_locale(home, site):
    url = site.page("<title>Café ☕</title><body bgcolor=#00ff00>", status=404)
    options = {"env": home.env | ASCII, "encoding": "utf-8"}
    home.capd("shot", url, "-o", "page.png", **options)
    assert colours(picture(home.cwd / "page.png")) == {GREEN}
    home.capd("bulk", "-", "-o", "dataset", "--capture", "html,markdown", input=url, **options)
    assert json.loads((home.cwd / "dataset/manifest.jsonl").read_bytes())["title"] == "Café ☕"


def test_a_store_that_cannot_work_is_refused_before_it_is_asked(home):
    done = home.capd("bulk", "-", "-o", "ftp://127.0.0.1:1/dataset", input="127.0.0.1:1", expect=2)
    assert "sftp://" in done.stderr


def test_the_doctor_knows_every_extra_and_no_hint_names_capd_as_a_package():
    assert extras.requirements().keys() >= {"cluster", "mcp", "stats", "warc", "web"}
    assert all(map(extras.is_installed, extras.requirements()))
    assert extras.install_command(["warc"]).partition(" install ")[2].startswith("'warcio>=")
