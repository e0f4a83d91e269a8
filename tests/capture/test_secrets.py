"""No file that is made to be passed on holds a secret, in any encoding."""

import gzip
import json
import tarfile
from base64 import b64encode
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import capd
from tests.support.errors import fails

SMALL = {"width": 320, "height": 240}
# Each way sends the field's value somewhere, under a name that gives nothing away. The server repeats it.
LOGIN = """<meta charset=utf-8><input id=user><input id=word type=password><button id=go>Go</button><script>
const post = (body, query = '') => fetch('/repeat' + query, {method: 'POST', body}).then(each => each.text());
user.onkeyup = event => event.key === 'Enter' && word.focus();
go.onclick = async () => {
  const v = word.value, form = new FormData(), utf8 = String.fromCharCode(...new TextEncoder().encode(v));
  form.append('a', v);
  console.log('typed', v, {v}, JSON.stringify({v}));
  console.timeStamp('typed ' + v);
  const replies = await Promise.all([
    v, form, new URLSearchParams({a: v, stays: 'other posted text'}), JSON.stringify({a: v}), btoa(utf8),
    JSON.stringify({query: `mutation { login(a: ${JSON.stringify(v)}) }`}), 'x'.repeat(9000) + v,
  ].map(body => post(body)).concat(post('', '?a=' + encodeURIComponent(v))));
  await Promise.all([escape, encodeURI].map(encode => post('', '?a=' + encode(v))));
  console.log(replies.join().slice(-200));
  history.replaceState(null, '', '?a=' + encodeURIComponent(v));
  document.title = v;
  document.body.append(Object.assign(document.createElement('p'), {id: 'done', textContent: 'Hello ' + v}));
}</script>"""
CORE = "Zq7xK"  # letters and digits stay as they are in every escaping
AWKWARD = st.text("\"'\\&<>%+= /é€a1", max_size=4)


@pytest.fixture
def login(site):
    def repeat(request):
        posted = request.rfile.read(int(request.headers["Content-Length"])).decode()
        del request.headers["Content-Length"]
        request.reply(json.dumps({"posted": posted, "path": request.path}), content_type="application/json")

    site.routes["/repeat"] = repeat
    return site.page(LOGIN)


def content(file):
    data = file.read_bytes()
    return gzip.decompress(data) if file.suffix == ".gz" else data


def files_with(folder, *texts):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return sorted(file.name for file in files if any(text.encode() in content(file) for text in texts))


def traces_of(password):
    return CORE, b64encode(password.encode()).decode()


@settings(max_examples=4, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(around=st.tuples(AWKWARD, AWKWARD), how=st.sampled_from(["fill", "type"]))
@example(around=("", "!"), how="press")
@example(around=('a"b\\', " é&%41"), how="enter")
def test_a_typed_password_is_in_no_file(client, login, tmp_path_factory, around, how):
    password, folder = CORE.join(around), tmp_path_factory.mktemp("files")
    client.session_close()
    client.open(rewind=30, viewport=SMALL)
    cursor = client.run([{"kind": "status"}])["cursor"]
    with client.har(folder / "live.har"), client.trace(folder / "trace.json.gz"):
        client.navigate(login)
        if how == "press":
            for key in password:
                client.press(key, selector="#word")
        elif how == "enter":
            client.type("#user", f"ann\n{password}")
        else:
            getattr(client, how)("#word", password)
        client.click("#go")
        client.wait(selector="#done")
    client.rewind_save(folder / "rewind", reason=f"{password} was refused")
    client.har_export(folder / "kept.har", session=client.session, replay_from=cursor, secrets=True)
    client.session_close()
    client.har_export(folder / "exported.har", session=client.session, replay_from=cursor)
    assert files_with(folder, *traces_of(password)) == ["kept.har"]
    assert {"exported.har", "live.har"} <= set(files_with(folder, "other+posted+text"))
    events = json.loads(content(folder / "trace.json.gz"))["traceEvents"]
    assert "typed [hidden]" in [each.get("args", {}).get("data", {}).get("message") for each in events]


@pytest.mark.parametrize("name", ["trace.json", "trace.pftrace"])
def test_a_trace_holds_neither_a_pin_nor_a_cookie(client, site, tmp_path, name):
    script = "<script>word.oninput = () => console.timeStamp(`<${word.value}> ${document.cookie}`)</script>"
    page = site.page(f"<input id=word type=password>{script}", headers={"Set-Cookie": f"id=cookie-{CORE}"})
    with client.trace(tmp_path / name) as trace:
        client.navigate(page)
        client.fill("#word", "1000")
    data = content(tmp_path / name)
    assert trace["bytes"] == len(data) and CORE.encode() not in data
    if name.endswith(".json"):
        assert "<[hidden]> id=[hidden]" in str(json.loads(data))
    else:
        assert b"<****> id=************" in data


def test_a_dataset_holds_no_secret_unless_it_is_asked_to(home, site, login, tmp_path):
    password, stored, key = f'{CORE}"é', "stored-0123456789-abcdef", "k3y9"
    origin = {"origin": site.url("")[:-1], "localStorage": [{"name": "user", "value": f'{{"t":"{stored}"}}'}]}
    (auth := tmp_path / "auth.json").write_text(json.dumps({"cookies": [], "origins": [origin]}))
    options = {
        "capture": ["har", "warc", "console", "html", "text", "markdown", "elements"],
        "steps": [
            {"kind": "fill", "selector": "#word", "text": password},
            {"kind": "click", "selector": "#go"},
            {"kind": "wait", "selector": "#done"},
        ],
        "js": "console.log(localStorage.user); 'script-token'.length",
        "headers": {"X-Api-Key": key},
        "auth": auth,
        "webdataset": True,
    }
    capd.bulk([login], tmp_path / "plain", **options)
    assert files_with(tmp_path / "plain", *traces_of(password), stored, key, "script-token") == []
    assert {Path(name).suffix for name in files_with(tmp_path / "plain", "other+posted+text")} == {
        *(".gz", ".har", ".tar")
    }
    capd.bulk([login], tmp_path / "whole", secrets=True, **options)
    for kind in ("har", "warc", "console", "webdataset"):
        [file] = (each for each in (tmp_path / "whole" / kind).rglob("*") if each.is_file())
        assert CORE.encode() in content(file) and not file.stat().st_mode & 0o077
    with tarfile.open(file) as tar:
        assert {each.mode for each in tar if each.name.endswith((".har", ".warc.gz"))} == {0o600}


def test_what_is_quoted_or_cut_short_in_a_dataset_holds_no_secret(home, site, tmp_path):
    script = """<script>go.onclick = () => {
      const across = cut => 'x'.repeat(cut - 12) + ' ' + word.value;
      document.title = across(1000);
      console.log(across(100000));
      confirm(across(200));
    }</script>"""
    page = site.page(f"<input id=word type=password><button id=go>Go</button>{script}")
    steps = [
        {"kind": "fill", "selector": "#word", "text": f"{CORE}-and-much-more-than-that"},
        {"kind": "click", "selector": "#go"},
    ]
    capd.bulk([page], tmp_path, capture=["console"], steps=steps)
    assert files_with(tmp_path, CORE) == []
    [line] = map(json.loads, (tmp_path / "manifest.jsonl").read_text().splitlines())
    assert line["title"].endswith("x [hidden]…")
    assert "x [hidden]…" in (tmp_path / line["files"]["console"]).read_text()
    assert [note["code"] for note in line["notes"] if "x [hidden]…" in note["text"]] == ["DISMISSED"]


def test_a_har_has_no_cookie_or_credential_but_the_rest_of_what_was_posted(client, site, tmp_path):
    site.routes["/set"] = lambda request: request.reply(headers={"Set-Cookie": f"id=cookie-{CORE}"})
    posting = "{method: 'POST', body: 'user=ann&pwd=short', headers: {'X-Token': 'short'}}"
    with client.har(tmp_path / "a.har"):
        client.navigate(site.url("set"))
        client.eval(f"fetch('/status?code=200&' + document.cookie, {posting}).then(each => each.text())")
    assert files_with(tmp_path, CORE, "short") == []
    assert files_with(tmp_path, "user=ann&pwd=[hidden]") == ["a.har"]


def test_a_cookie_that_a_page_repeats_is_in_no_file_though_no_request_is_recorded(home, site, tmp_path):
    cookie = f"{CORE}-session-77"
    page = site.page(f"<title>{cookie}</title><p>Your session is {cookie}")
    site.routes["/set"] = lambda request: request.reply(
        status=303, headers={"Set-Cookie": f"id={cookie}", "Location": f"{page}?{cookie}"}
    )
    logged_in = site.url("set").replace("//", "//ann:correct-horse@")
    capd.bulk([logged_in], tmp_path, capture="html,text,markdown,elements", js="document.cookie")
    assert files_with(tmp_path, CORE) == []
    assert {".html", ".txt", ".json"} <= {Path(name).suffix for name in files_with(tmp_path, "is [hidden]")}


def test_the_cookie_of_a_visitor_with_no_login_takes_no_words_from_the_page(home, site, tmp_path):
    page = site.page("<p>Hotels in San Francisco", headers={"Set-Cookie": "city=San%20Francisco"})
    capd.bulk([page], tmp_path, capture="text")
    assert [file.read_text().strip() for file in tmp_path.rglob("*.txt")] == ["Hotels in San Francisco"]


@pytest.mark.slow
def test_a_save_after_many_posts_is_whole_and_can_time_out(client, site, tmp_path):
    client.open(rewind=60, viewport=SMALL)
    client.navigate(site.page("posts"))
    body = f"JSON.stringify({{token: '{CORE}-' + (1e6 + n), text: 'x'.repeat(2000)}})"
    post = f"(_, n) => fetch('/status?code=200', {{method: 'POST', body: {body}}}).then(each => each.text())"
    client.eval(f"Promise.all(Array.from({{length: 500}}, {post})).then(() => 0)")
    with fails("TIMEOUT", "rewind.save"):
        client.rewind_save(tmp_path / "late", timeout_ms=100)
    assert list((tmp_path / "late").iterdir()) == []
    client.rewind_save(tmp_path / "saved")
    entries = json.loads((tmp_path / "saved/requests.har").read_text())["log"]["entries"]
    assert sum(each["request"]["method"] == "POST" for each in entries) == 500
    assert files_with(tmp_path, CORE) == []


def test_a_perf_folder_holds_no_secret(home, login, tmp_path):
    steps = [
        {"kind": "fill", "selector": "#word", "text": f"{CORE} é"},
        {"kind": "click", "selector": "#go"},
        {"kind": "wait", "selector": "#done"},
    ]
    capd.perf(login, tmp_path, runs=1, preset="desktop", settle=0.1, steps=steps, js=f"'{CORE}'")
    assert files_with(tmp_path, CORE) == []
    assert len(files_with(tmp_path, "repeat?a=[hidden]")) >= 2


def test_a_perf_run_tells_of_a_dialog_that_was_dismissed_but_not_of_the_password_in_it(home, site, tmp_path):
    page = site.page("<input id=word type=password><button id=go onclick=confirm(word.value)>Go</button>")
    steps = [{"kind": "fill", "selector": "#word", "text": CORE}, {"kind": "click", "selector": "#go"}]
    summary = capd.perf([page], tmp_path, runs=1, preset="desktop", settle=0.1, steps=steps)
    assert "the page asked '[hidden]', and capd answered no" in " ".join(summary["warnings"])
    assert files_with(tmp_path, CORE) == []


def test_a_warc_has_its_page_after_robots_txt_was_fetched(home, site, tmp_path):
    capd.bulk([site.page("the whole page")], tmp_path, capture="warc", robots=True)
    assert len(files_with(tmp_path / "warc", "the whole page")) == 1
    assert json.loads((tmp_path / "manifest.jsonl").read_text())["notes"] == []


def test_subtitles_hold_no_password(client, login, tmp_path):
    client.open(viewport=SMALL)
    client.navigate(login)
    with client.video(tmp_path / "login.webm", subtitles=True, fps=2):
        client.fill("#word", CORE)
        client.click("#go")
        client.wait(selector="#done")
    assert files_with(tmp_path, CORE) == [] and files_with(tmp_path, "?a=[hidden]") == ["login.vtt"]
