"""`shots.toml`: each row has options of its own, and what comes from the environment is a secret."""

import pytest

import capd
from capd.client.page_options import PageOptions
from capd.jobs.bulk.plan import Plan
from capd.jobs.bulk.shots import read_shots
from tests.jobs.bulk.datasets import verified
from tests.support.errors import fails
from tests.support.pictures import BLUE, GREEN, RED, colours, picture

CARD = """<body style="margin:0;background:#00f">
<div id=card style="margin:50px;width:100px;height:40px;background:#f00" onclick="style.background='#0f0'">"""
TOKEN = "tok-4f9a1c77e2"


def read(tmp_path, text, **page):
    (path := tmp_path / "shots.toml").write_text(text)
    return read_shots(path, Plan(page=PageOptions(**page)))


@pytest.mark.slow
def test_each_shot_has_its_own_options_and_a_changed_file_is_refreshed(site, tmp_path, out):
    url, path = site.page(CARD), tmp_path / "shots.toml"
    path.write_text(f"""[defaults]
        url = "{url}"
        viewport = "300x200"
        [[shot]]
        output = "page.png"
        [[shot]]
        output = "clicked.png"
        selector = "#card"
        steps = [{{kind = "click", selector = "#card"}}]
        [[shot]]
        output = "padded.png"
        selector = "#card"
        padding = 10
        scale = 2""")
    capd.bulk(path, out, tabs=1)
    page, clicked, padded = (picture(out / line["files"]["screenshot"]) for line in verified(out))
    assert (page.size, colours(page)) == ((300, 200), {BLUE, RED})
    assert (clicked.size, colours(clicked)) == ((100, 40), {GREEN})
    assert (padded.size, padded.getpixel((19, 19)), padded.getpixel((20, 20))) == ((240, 120), BLUE, RED)
    path.write_text(path.read_text().replace("300x200", "400x200"))
    with fails("BAD_REQUEST", "--refresh"):
        capd.bulk(path, out)
    capd.bulk(path, out, refresh=True)
    assert picture(out / "page.png").size == (400, 200)


def test_a_value_from_the_environment_reaches_the_page_and_no_file(site, tmp_path, out, monkeypatch):
    monkeypatch.setenv("TOKEN", TOKEN)
    site.routes[f"/{TOKEN}"] = lambda request: request.reply(
        f"<title>{TOKEN}</title><a href=/{TOKEN}>{TOKEN}</a>"
    )
    (path := tmp_path / "shots.toml").write_text(f'[[shot]]\nurl = "{site.url("${TOKEN}")}"')
    capd.bulk(path, out, capture="elements,html,text,har")
    [line] = verified(out)
    assert (line["httpStatus"], line["url"]) == (200, site.url("${TOKEN}"))
    for file in filter(lambda each: each.is_file(), out.rglob("*")):
        assert TOKEN not in str(file) and TOKEN.encode() not in file.read_bytes(), file


def test_an_origin_from_the_environment_is_no_secret_unless_it_has_a_login(tmp_path, monkeypatch):
    for site, secrets in (("http://a.test:81/", ()), ("http://u:pw@a.test", ("http://u:pw@a.test",))):
        monkeypatch.setenv("SITE", site)
        assert read(tmp_path, "[[shot]]\nurl = '${SITE}/a'").plan.shots[0].secret_values == secrets


def test_keys_and_values_may_be_written_as_flags_are_and_flags_fill_the_gaps(tmp_path):
    (tmp_path / "steps.json").write_text('[{"kind": "upload", "selector": "input", "files": "a.txt"}]')
    text = """\ufeff[[Shot]]
        URL = "example.com"
        full-page = true
        header = "X-Mode: demo"
        hide = ".ad"
        mask = ".price"
        clock = 2026-01-01T09:00:00Z
        steps = "steps.json"
        js = "`$${1 + 1}`"
        locale = "de" """
    [row], plan = read(tmp_path, text, locale="fr", timezone="Asia/Tokyo")
    page, shot = plan.for_row(row).page, plan.for_row(row).picture
    assert (row.url, shot.full_page, shot.mask, page.hide) == (
        "https://example.com",
        True,
        (".price",),
        [".ad"],
    )
    assert (page.headers, page.clock, page.js) == (
        {"X-Mode": "demo"},
        "2026-01-01T09:00:00+00:00",
        "`${1 + 1}`",
    )
    assert (page.locale, page.timezone, page.steps[0]["files"]) == (
        "de",
        "Asia/Tokyo",
        str(tmp_path / "a.txt"),
    )


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[[shot]\n", "line 1"),
        ("[shot]\nurl = 'a.test'", r"\[\[shot\]\]"),
        ("[[shots]]\nurl = 'a.test'", "not `shots`"),
        ("[[shot]]\nurl = 'a.test'\n[[shot]]\noutput = 'a.png'", "shot 2: the row has no URL"),
        ("[[shot]]\nurl = 'a.test'\nselecter = 'h1'", "did you mean `selector`"),
        ("[[shot]]\nurl = 'a.test'\nscale = 'big'", "scale"),
        ("[[shot]]\nurl = 'a.test'\npadding = 4", "needs `selector`"),
        ("[[shot]]\nurl = 'a.test'\nsteps = [{kind = 'clik'}]", "did you mean `click`"),
        ("[[shot]]\nurl = '${NO_SUCH_VARIABLE}'", "NO_SUCH_VARIABLE is not set"),
        ("[[shot]]\nurl = 'a.test'\noutput = '${PATH}.png'", "secrets"),
        (
            "[defaults]\nurl = 'a.test'\noutput = 'a.png'\n[[shot]]\n[[shot]]",
            "shot 2: .* same file as shot 1",
        ),
        ("[[shot]]\nurl = 'a.test'\noutput = '../a.png'", "shot 1: `output` must be a path inside"),
        ("[[shot]]\nurl = 'a.test'\noutput = 'a.jpg'\ntransparent = true", "shot 1: `transparent` needs"),
        ("[[shot]]\nurl = 'a.test'\narchive = 'gone.har'", "shot 1: .*gone.har"),
        ("[[shot]]\nurl = 'a.test'\nroutes = [{url = '/a', file = 'gone'}]", "shot 1: no such file"),
        ("[[shot]]\nurl = 'a.test'\nfullPage = 'true'", "at `fullPage`"),
        ("[[shot]]\nurl = 'a.test'\nwaitFor = 'p'\nsteps = [{kind = 'fill'}]", r"shot 1: step 1 \(fill\)"),
        ("[defaults]\nveiwport = '1x1'", r"\[defaults\]: unknown key"),
        ("[[shot]]\nurl = 'shots.toml'", "--allow-files"),
    ],
)
def test_a_mistake_is_named_before_any_page_is_loaded(tmp_path, text, problem):
    with fails("BAD_REQUEST", problem):
        read(tmp_path, text)
