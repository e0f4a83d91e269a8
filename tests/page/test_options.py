"""The options of `open` hold everywhere in their session and nowhere else, and a refusal changes nothing."""

import json
from contextlib import suppress

import pytest

from capd import CapdError
from capd.client.page_options import PageOptions
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.pictures import GREEN, colours, picture
from tests.support.proxy import basic, proxy_with_login, untrusted_site

FACTS = """[navigator.language, (1.5).toLocaleString(), Intl.DateTimeFormat().resolvedOptions().timeZone,
    new Date().getFullYear(), Intl.DateTimeFormat("en", {year: "numeric"}).format()]"""
MEDIA = (
    "['prefers-color-scheme: dark', 'prefers-reduced-motion'].map(query => matchMedia(`(${query})`).matches)"
)
ABROAD = {"locale": "de-DE", "timezone": "Asia/Tokyo", "clock": "2001-02-03T04:05:06Z"}
SEEN_ABROAD = ["de-DE", "1,5", "Asia/Tokyo", 2001, "2001"]


def guarded_by_login(site, path, login, body):
    def reply(request):
        if request.headers["Authorization"] == basic(login):
            request.reply(body)
        else:
            request.reply("<title>denied</title>", 401, {"WWW-Authenticate": 'Basic realm="test"'})

    site.routes[path] = reply
    return site.url(path)


@pytest.mark.slow
def test_options_hold_in_frames_workers_and_popups_and_in_no_other_session(each_daemon, each_client, site):
    site.routes["/facts.js"] = lambda r: r.reply(f"postMessage({FACTS})", content_type="text/javascript")
    teller = site.page(
        f"<script>(opener ?? top).postMessage([...{FACTS}, ...{MEDIA}], '*')</script>", "localhost"
    )
    url = site.page(f"""<script>heard = []; onmessage = event => heard.push(event.data)
        new Worker("/facts.js").onmessage = onmessage; onload = () => open("{teller}")</script>
        <iframe src={teller}></iframe>""")
    each_client.open(**ABROAD, color_scheme="dark", reduced_motion=True)
    each_client.open(viewport={"width": 300, "height": 200})
    each_client.navigate(url)
    heard = each_client.wait(expression="heard.length == 3 && heard")["value"]
    assert sorted(heard, key=len) == [SEEN_ABROAD] + [[*SEEN_ABROAD, True, True]] * 2
    asked = [headers for path, headers in site.requests if url.endswith(path)]
    assert asked[0]["Accept-Language"].startswith("de-DE,de;")
    with each_daemon.client(session="at-home") as other:
        other.open(ephemeral=True)
        other.navigate(site.url("solid.html"))
        at_home = other.eval(f"[...{FACTS}, ...{MEDIA}]")["value"]
    assert not set(at_home) & {*SEEN_ABROAD, True}
    each_client.open(locale="", timezone="", clock="", color_scheme="light", reduced_motion=False)
    each_client.navigate(site.url("solid.html"))
    assert each_client.eval(f"[...{FACTS}, ...{MEDIA}]")["value"] == at_home


def test_a_popup_of_another_site_gets_the_formats_too(client, site):
    client.open(locale="de-DE")
    client.navigate(
        site.page(f"<a href={site.url('solid.html', 'localhost')} target=_blank rel=opener>go</a>")
    )
    client.click("a")
    client.tab_select(2)
    assert client.eval("(1.5).toLocaleString()") == {"value": "1,5"}


def test_options_survive_a_revived_tab(client, site):
    with suppress(CapdError):
        client.command("Page.crash", session_id=client.open(**ABROAD)["sessionId"])
    eventually(lambda: client.session not in json.dumps(client.status()["sessions"]))
    assert client.navigate(site.url("solid.html"))["replaced"] == "the tab crashed"
    assert client.eval(FACTS)["value"] == SEEN_ABROAD


def test_the_clock_runs_and_chance_repeats_in_each_document(client, site):
    client.open(clock="2001-02-03T04:05:06Z")
    url = site.page("<script>start = Date.now(); dice = [Math.random(), Math.random()]</script>")
    seen = []
    for _ in range(2):
        client.navigate(url)
        seen.append(client.wait(expression="Date.now() > start && dice")["value"])
    assert seen[0] == seen[1]
    assert len(set(seen[0])) == 2
    checks = "[new Date(0).getTime(), new (class extends Date {}) instanceof Date, Date().includes('2001')]"
    assert client.eval(checks)["value"] == [0, True, True]


@pytest.mark.parametrize(
    ("field", "wrong"),
    [
        ("timezone", {"timezone": "Mars/Olympus"}),
        ("locale", {"locale": "German please"}),
        ("clock", {"clock": "tomorrow"}),
        ("colorScheme", {"color_scheme": "blue"}),
        ("network", {"network": "warp"}),
        ("cpuSlowdown", {"cpu_slowdown": 0}),
        ("httpAuth", {"http_auth": {"username": "a", "password": "b", "origin": "file:///"}}),
        ("proxy", {"proxy": "127.0.0.1:1"}),
        ("publicOnly", {"public_only": True}),
        ("domains", {"domains": ["Nonesuch"]}),
        ("headers", {"headers": {"bad name": "x"}}),
        ("hide", {"hide": ["p["]}),
    ],
)
def test_a_wrong_value_is_named_and_changes_nothing(daemon, client, site, field, wrong):
    client.navigate(site.url("solid.html"))
    probe = f"fetch('/green.svg?seconds=0').then(response => [response.ok, innerWidth, ...{FACTS}])"
    before = client.eval(probe)
    also = {"viewport": {"width": 99, "height": 99}, "block": ["green"], "ephemeral": True, **ABROAD}
    with daemon.client(session=client.session) as other, fails("BAD_REQUEST", field):
        other.open(**also | wrong)
    client.open(dialogs="accept")
    assert client.eval(probe) == before


def test_a_domain_that_was_turned_off_stays_off(client, site):
    for domains in (None, ["Network"], []):
        client.open(domains=domains)
    cursor = client.run([])["cursor"]
    client.navigate(site.page("<script>console.log(1)</script>"))
    spooled = client.replay(cursor, session=client.session)["events"]
    assert {event["method"].split(".")[0] for event in spooled} <= {"capd"}
    client.open(domains=["Runtime"])
    client.eval("console.log(2)")
    assert client.replay(cursor, session=client.session, events=["Runtime.consoleAPICalled"])["events"]


def test_a_new_scale_keeps_a_live_sessions_size(daemon, client, site, tmp_path):
    client.open(viewport={"width": 400, "height": 300})
    client.navigate(site.url("solid.html"))
    daemon.capd("shot", "--session", client.session, "--scale", 2, "-o", tmp_path / "x.png")
    assert picture({"path": tmp_path / "x.png"}).size == (800, 600)


@pytest.mark.parametrize("isolated", [True, False])
def test_a_shared_worker_runs_and_is_spooled(each_client, site, isolated):
    each_client.open(isolated=isolated)
    each_client.navigate(site.url("shared-worker.html"))
    each_client.wait(expression="document.body.style.background == 'rgb(0, 255, 0)'")
    cursor = each_client.run([])["cursor"]
    each_client.eval("void new SharedWorker(URL.createObjectURL(new Blob(['console.log(1)'])))")
    logs = {"session": each_client.session, "events": ["Runtime.consoleAPICalled"]}
    assert eventually(lambda: each_client.replay(cursor, **logs)["events"])


def test_a_login_answers_its_own_origin_alone_and_no_challenge_holds_the_load(each_client, site):
    secret = guarded_by_login(site, "/private", "ada:pä:ss@", "<title>in</title>")
    elsewhere = site.url("private", "localhost")
    assert each_client.navigate(site.page("<script src=/private></script><iframe src=/private></iframe>"))
    each_client.open(http_auth={"username": "ada", "password": "wrong", "origin": site.url("")})
    assert each_client.navigate(secret)["httpStatus"] == 401
    each_client.open(http_auth={"username": "ada", "password": "pä:ss@", "origin": site.url("")})
    assert each_client.navigate(secret)["title"] == "in"
    assert each_client.navigate(elsewhere)["httpStatus"] == 401
    assert not any(h["Authorization"] for _, h in site.requests if h["Host"].startswith("localhost"))


def test_a_login_in_a_url_is_taken_out_of_it_and_stays_out_of_files(client, site, tmp_path):
    guarded_by_login(site, "/own/api", "ada:s3cret/", '{"colour": "#0f0"}')
    html = (
        "<script>fetch('api').then(r => r.json()).then(d => document.body.bgColor = d.colour)</script><body>"
    )
    url = guarded_by_login(site, "/own/page", "ada:s3cret/", html)
    with client.har(tmp_path / "x.har"):
        assert client.navigate(url.replace("//", "//ada:s3cret%2F@"), wait_until="networkidle")["url"] == url
    assert colours(picture(client.screenshot())) == {GREEN}
    written = (tmp_path / "x.har").read_text() + json.dumps(client.status())
    assert "s3cret" not in written
    assert basic("ada:s3cret/")[6:] not in written


def test_a_bad_certificate_names_the_option_that_accepts_it(each_client):
    with untrusted_site() as site:
        url = site.url("solid.html").replace("http:", "https:")
        with fails("NAVIGATION_FAILED", "ERR_CERT.*`insecure`"):
            each_client.navigate(url)
        each_client.open(insecure=True)
        assert each_client.navigate(url)["title"] == "solid"


def test_a_proxy_gets_its_password_and_carries_loopback(each_daemon, each_client, site):
    with proxy_with_login("ada:s3cret") as proxy:
        each_client.open(proxy=f"http://ada:s3cret@127.0.0.1:{proxy.port}")
        assert each_client.navigate(site.url("page"))["title"] == "through the proxy"
        with each_daemon.client(session="wrong-password") as other:
            other.open(proxy=f"ada:guess@127.0.0.1:{proxy.port}", ephemeral=True)
            with fails("NAVIGATION_FAILED", "`proxy`"):
                other.navigate(site.url("page"))
    with (
        each_daemon.client(session="default") as shared,
        fails("BAD_REQUEST", "`proxy` needs an isolated session"),
    ):
        shared.open(proxy="127.0.0.1:1")


def test_a_slow_network_holds_in_a_frame_of_another_site(client, site):
    timed = """<script>onload = () =>
        top.postMessage(performance.getEntriesByType('resource')[0].duration, '*')</script>"""
    frame = site.page(f"<img src=/green.svg?seconds=0>{timed}", host="localhost")
    client.open(network="400/0/0", cpu_slowdown=2)
    client.navigate(
        site.page(f"<script>onmessage = event => ms = event.data</script><iframe src={frame}></iframe>")
    )
    assert client.wait(expression="ms")["value"] >= 390


def test_the_flags_reach_the_page(daemon, site, tmp_path):
    html = "<style>@media (prefers-color-scheme: dark) { body:lang(de) { background: #0f0 } }</style>"
    url = guarded_by_login(
        site,
        "/flags",
        "ada:x:y",
        f"{html}<script>document.documentElement.lang = navigator.language</script>",
    )
    flags = ["--http-auth", "ada:x:y", "--color-scheme", "Dark", "--locale", "de-DE"]
    daemon.capd("shot", url, "-o", tmp_path / "x.png", *flags)
    assert colours(picture({"path": tmp_path / "x.png"})) == {GREEN}
    assert "--clock" in daemon.capd("shot", url, "--clock", "noon", expect=2).stderr


def test_a_clients_own_interception_is_left_to_it(each_client, site):
    session_id = each_client.open()["sessionId"]
    each_client.navigate(site.url("solid.html"))
    each_client.command("Fetch.enable", {"patterns": [{"urlPattern": "*/mocked"}]}, session_id=session_id)
    cursor = each_client.run([])["cursor"]
    each_client.eval("void fetch('/mocked').then(response => window.answer = response.status)")
    (paused,) = eventually(lambda: each_client.replay(cursor, events=["Fetch.requestPaused"])["events"])
    answer = {"requestId": paused["params"]["requestId"], "responseCode": 202, "body": ""}
    each_client.command("Fetch.fulfillRequest", answer, session_id=session_id)
    assert each_client.wait(expression="window.answer") == {"value": 202}


def test_a_desktop_has_a_mouse_and_a_phone_never_hears_of_one(each_client, site):
    each_client.navigate(site.url("desktop-hover-media.html"))
    assert colours(picture(each_client.screenshot(full_page=True))) == {GREEN}
    each_client.open(device="Pixel 7")
    each_client.navigate(site.url("phone-touch-after-full-page.html"))
    each_client.eval(
        "heard = []; (list = matchMedia('(pointer: fine)')).onchange = e => heard.push(e.matches); 0"
    )
    assert colours(picture(each_client.screenshot(full_page=True))) == {GREEN}
    assert each_client.eval("[list.matches, heard.includes(true)]")["value"] == [False, False]
    each_client.open(device="Desktop")
    each_client.navigate(site.url("desktop-hover-media.html"))
    assert colours(picture(each_client.screenshot())) == {GREEN}
    assert each_client.back()["url"] == site.url("phone-touch-after-full-page.html")


@pytest.mark.parametrize("size", ["800x600", (800, 600)])
def test_python_takes_a_viewport_as_a_command_does(client, size):
    client.open(viewport=size)
    assert client.eval("[innerWidth, innerHeight]")["value"] == [800, 600]
    assert PageOptions.from_keywords(viewport=size).viewport == (800, 600)
