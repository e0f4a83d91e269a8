"""Rewinds, judged by their files, and by their page in a real browser."""

import json
import os
import re
import shutil
import time
from base64 import b64encode
from functools import partial
from pathlib import Path
from urllib.parse import quote

import psutil
import pytest

import capd
from capd.capture.rewind.saving import FILES
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.pictures import BLUE, GREEN, RED, near, picture
from tests.support.videos import frames, probe

SMALL = {"width": 320, "height": 240}
MARKUP = "</script><img src=x onerror=alert(1)><b>bold</b>"
SHOP = """<body style="background:#00f"><button id=pay>Pay</button><script>
pay.onclick = async () => {
  const reply = await fetch('/status?code=503&body=out+of+stock', {method: 'POST'});
  console.error('%cpayment failed', 'color: red', {code: 402}, await reply.text());
  document.body.style.background = '#f00';
}</script>"""
RESTLESS_SHOP = """<body style="background:#00f"><button id=pay>Pay</button><p id=clock></p><script>
pay.onclick = async () => {
  await fetch('/status?code=500', {method: 'POST'});
  setTimeout(() => document.body.style.background = '#f00', 150);
  setInterval(() => { fetch('/status?code=200'); console.error(clock.textContent = Date.now()) }, 200);
}</script>"""
ROWS = "[...document.querySelectorAll('.row > summary')].map(row => row.innerText.replace(/\\s+/g, ' '))"


def colour(image):
    return image.getpixel((200, 200))


def events(saved):
    return [json.loads(line) for line in Path(saved["dir"], "events.jsonl").read_text().splitlines()]


def entries(saved):
    return json.loads(Path(saved["dir"], "requests.har").read_text())["log"]["entries"]


def everything(saved):
    return b"".join(file.read_bytes() for file in Path(saved["dir"]).iterdir())


def send_file(path, request):
    """A script may read a video's pixels only if it came from a server, and can seek only with ranges."""
    content = path.read_bytes()
    if "Range" not in request.headers:
        return request.reply(content)
    first = int(re.search(r"\d+", request.headers["Range"])[0])
    headers = {"Content-Range": f"bytes {first}-{len(content) - 1}/{len(content)}"}
    return request.reply(content[first:], 206, headers, "video/webm")


def shop_until_it_fails(client, site):
    client.navigate(site.page(SHOP))
    client.wait(ms=500)
    client.click("#pay")
    client.wait(expression="document.body.style.background == 'rgb(255, 0, 0)'")


def test_a_block_that_raises_leaves_a_page_that_tells_why(each_client, site, tmp_path):
    client, folder = each_client, tmp_path / "rewind"
    client.open(viewport=SMALL)
    with client.rewind(tmp_path / "unused") as unused:
        pass
    with fails("NOT_FOUND", "#receipt") as caught, client.rewind(folder) as saved:
        shop_until_it_fails(client, site)
        client.eval(f"console.log({json.dumps(MARKUP)})")
        client.click("#receipt", timeout_ms=500)
    assert not unused and not (tmp_path / "unused").exists()
    assert caught.value.__notes__ == [f"capd saved a rewind: {folder / 'index.html'}"]
    assert (saved["missing"], saved["ended"]) == ([], None)
    assert {file.name: file.stat().st_mode & 0o777 for file in folder.iterdir()} == dict.fromkeys(
        FILES, 0o600
    )
    shown = [colour(frame) for frame in frames(folder / "video.webm")]
    assert any(near(each, BLUE) for each in shown) and near(shown[-1], RED)
    assert probe(folder / "video.webm")["seconds"] == pytest.approx(saved["seconds"], abs=0.15)
    assert colour(picture(folder / "last.png")) == RED
    assert "Request failed (HTTP 503): POST" in (folder / "video.vtt").read_text()

    client.open(viewport={"width": 375, "height": 700}, rewind=0)
    client.navigate(shutil.move(folder, tmp_path / "sent on #1").joinpath("index.html").as_uri())
    rows = "\n".join(client.eval(ROWS)["value"])
    in_order = ["step navigate", "navigation http", "step click #pay", "request 503 POST"]
    in_order += ["error payment failed {code: 402} out of stock", MARKUP, "NOT_FOUND click #receipt"]
    assert [rows.index(words) for words in in_order] == sorted(rows.index(words) for words in in_order)
    assert client.eval("document.querySelectorAll('main b, img[src=x]').length")["value"] == 0
    assert client.eval("document.documentElement.scrollWidth")["value"] <= 375
    client.wait(expression="video.readyState >= 2 && video.currentTime > 1")
    client.click(".is-navigation summary")
    client.wait(expression=f"video.currentTime < {saved['seconds'] - 1}")
    client.click("#failures")
    assert len(client.eval(ROWS)["value"]) == 3
    client.click(".is-request summary")
    client.wait(expression="document.querySelector('.is-request div')?.innerText.includes('out of stock')")


def video_shows(client, expected):
    client.wait(expression="video.readyState >= 2 && !video.seeking")
    pixel = """(() => {
      const canvas = new OffscreenCanvas(320, 240).getContext('2d');
      canvas.drawImage(video, 0, 0);
      return [...canvas.getImageData(200, 200, 1, 1).data.slice(0, 3)];
    })()"""
    return near(client.eval(pixel)["value"], expected)


@pytest.mark.parametrize("polls_itself", [False, True], ids=["wait", "the script polls"])
@pytest.mark.slow
def test_a_wait_that_times_out_on_a_restless_page_pushes_nothing_out(client, site, tmp_path, polls_itself):
    client.open(viewport=SMALL)
    client.navigate(site.page(RESTLESS_SHOP))
    with fails("TIMEOUT"), client.rewind(tmp_path, seconds=2) as saved:
        client.wait(ms=300)
        client.click("#pay")
        for _ in range(25 * polls_itself):
            client.eval("window.receipt")
            client.wait(ms=100)
        client.wait(selector="#receipt", timeout_ms=100 if polls_itself else 3000)
    assert saved["missing"] == [] and saved["seconds"] > 2.5

    site.routes.update(
        {f"/{name}": partial(send_file, tmp_path / name) for name in ("index.html", "video.webm")}
    )
    client.open(viewport={"width": 1000, "height": 500}, rewind=0)
    client.navigate(site.url("index.html"))
    assert "step click #pay" in "\n".join(client.eval(ROWS)["value"])
    client.wait(expression="video.readyState >= 2 && !video.seeking")
    opened = "document.querySelector('.now[open]')"
    assert "TIMEOUT" in client.eval(f"{opened}.firstChild.innerText")["value"]
    box = client.eval(f"{opened}.getBoundingClientRect().toJSON()")["value"]
    assert 0 < box["top"] < box["bottom"] < 500
    client.click(".is-request.failure summary")
    assert video_shows(client, RED)
    client.wait(expression=f"{opened}.innerText.includes('No body: the server sent none')")
    client.click(".is-step summary")
    assert video_shows(client, BLUE)


def test_long_after_the_script_it_holds_the_last_activity_and_the_video_skips_the_rest(
    client, site, tmp_path
):
    client.open(viewport=SMALL, rewind=2)
    shop_until_it_fails(client, site)
    time.sleep(3)
    saved = client.rewind_save(tmp_path)
    assert "#pay" in [event["params"].get("selector") for event in events(saved)]
    assert 503 in [entry["response"]["status"] for entry in entries(saved)]
    assert probe(tmp_path / "video.webm")["seconds"] < saved["seconds"] - 0.5


async def test_the_trio_client_saves_too_and_shows_the_scripts_own_error(daemon, tmp_path):
    async with capd.AsyncClient(daemon.socket, session="rewind-trio") as client:
        await client.open(ephemeral=True, viewport=SMALL)
        with pytest.raises(ValueError):
            async with client.rewind(tmp_path) as saved:
                raise ValueError("the total is <wrong>")
    assert "ValueError: the total is &lt;wrong&gt;" in Path(saved["path"]).read_text()


def test_secrets_are_in_no_file_in_any_encoding(client, site, tmp_path):
    secrets = ["cookie-0123456789", "bearer-0123456789", "given-0123456789", "posted 0123456789 é"]
    password = "pass word/é+1"

    def echo(request):
        if not request.headers["Authorization"]:
            return request.reply(status=401, headers={"WWW-Authenticate": "Basic"})
        said = json.dumps({"stays": "in the body", **request.headers})
        return request.reply(said, headers={"Set-Cookie": f"id={secrets[0]}; HttpOnly"})

    site.routes["/echo"] = echo
    client.open(rewind=30, viewport=SMALL, headers={"X-Tenant": secrets[2]})
    client.navigate(site.url("echo").replace("//", f"//ann:{quote(password, safe='')}@"))
    client.navigate(site.page("<input id=a>"))
    client.type("#a", secrets[3])
    options = f"{{method: 'POST', body: a.value, headers: {{Authorization: 'Bearer {secrets[1]}'}}}}"
    client.eval(f"fetch('/echo', {options}).then(reply => reply.text()).then(console.log)")

    def found(saved, values):
        spellings = {each: (each, quote(each, safe=""), b64encode(each.encode()).decode()) for each in values}
        return [
            each for each in values if any(form.encode() in everything(saved) for form in spellings[each])
        ]

    logins = [password, f"ann:{password}"]
    saved = client.rewind_save(tmp_path / "plain")
    assert found(saved, secrets + logins) == []
    assert "in the body" in entries(saved)[-1]["response"]["content"]["text"]
    assert found(client.rewind_save(tmp_path / "whole", secrets=True), secrets + logins) == secrets


def test_it_follows_a_selected_popup_and_a_popup_can_be_recorded(client, site, tmp_path):
    popup = site.page("<body style='background:#0f0'><script>fetch('/status?code=418')</script>")
    client.open(rewind=30, viewport=SMALL)
    client.navigate(site.page(f"<body style='background:#00f'><a href={popup} target=_blank>Open</a>"))
    client.wait(ms=400)
    client.tab_select(client.click("a")["opened"][0]["tab"])
    with client.video(tmp_path / "popup.webm") as video:
        client.wait(ms=600)
    assert near(colour(frames(video)[-1]), GREEN)
    client.eval("setTimeout(close)")
    eventually(lambda: len(client.tabs()["tabs"]) == 1)
    saved = client.rewind_save(tmp_path / "rewind")
    shown = [colour(frame) for frame in frames(tmp_path / "rewind/video.webm")]
    assert any(near(each, GREEN) for each in shown) and near(shown[-1], BLUE)
    assert 418 in [entry["response"]["status"] for entry in entries(saved)]


def test_a_still_or_hung_page_has_its_picture_and_old_steps_are_gone(client, site, tmp_path):
    client.open(rewind=1, viewport=SMALL)
    client.navigate(site.page("<body style='background:#0f0'>"))
    client.eval("fetch('/status?code=500').then(reply => reply.text())")
    for pause in range(210, 217):
        client.wait(ms=pause)
    client.eval("void setTimeout(() => { for (;;); })")
    saved = client.rewind_save(tmp_path, seconds=5)
    (lack,) = saved["missing"]
    assert re.search(
        r"before the last 1 s of activity, which have aged out .steps: \d; failed requests: 1", lack
    )
    assert 'class="good"' not in Path(saved["path"]).read_text()
    assert all(near(colour(frame), GREEN) for frame in frames(tmp_path / "video.webm"))
    assert "navigate" not in [event["params"].get("kind") for event in events(saved)]


@pytest.mark.slow
def test_it_outlives_a_client_a_crash_and_chrome_and_a_neighbours_flood(home, site, tmp_path):
    home.configure(rewind=60, spoolQuotaMiB=1)
    home.serve()
    with home.client(session="left") as client:
        client.open(ephemeral=True, viewport=SMALL)
        shop_until_it_fails(client, site)
    for name in ("crashed", "died"):
        with home.client(session=name) as client:
            tab = client.open(viewport=SMALL)["sessionId"]
            shop_until_it_fails(client, site)
            client.wait(ms=1000)
            if name == "crashed":
                with pytest.raises(capd.CapdError):
                    client.command("Page.crash", session_id=tab)
    with home.client(session="noisy") as client:
        client.eval("for (let i = 0; i < 500; i++) console.log('x'.repeat(4000))")
        psutil.Process(client.status()["chrome"]["pid"]).kill()
        eventually(lambda: all(each["ended"] for each in client.status()["rewinds"]))
    for name, why in {"left": "client left", "crashed": "crashed", "died": "Chrome"}.items():
        done = home.capd("rewind", name, "-o", tmp_path / name, "--json")
        saved = json.loads(done.stdout)
        assert why in saved["ended"] and not saved["missing"] and "response bodies remain" in done.stderr
        assert near(colour(picture(tmp_path / name / "last.png")), RED)
        assert "out of stock" in [entry["response"]["content"].get("text") for entry in entries(saved)]
        assert "#pay" in [event["params"].get("selector") for event in events(saved)]
    assert "'left'" in home.capd("rewind", "nobody", expect=1).stderr


def test_without_ffmpeg_all_but_the_video_is_saved(home, site, tmp_path):
    home.configure(executablePath=shutil.which("chromium-headless-shell"))
    (programs := tmp_path / "bin").mkdir()
    for program in {
        file.name: file for folder in os.get_exec_path() for file in Path(folder).glob("*")
    }.values():
        if program.name != "ffmpeg":
            (programs / program.name).symlink_to(program)
    home.serve(env=home.env | {"PATH": str(programs)})
    with home.client() as client:
        client.open(rewind=5)
        saved = client.rewind_save()
    assert "ffmpeg" in saved["missing"][0]
    assert (
        {file.name for file in Path(saved["dir"]).iterdir()}
        == set(saved["files"])
        == {*FILES} - {"video.webm"}
    )


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_rewind_opens_and_is_replaced_but_nobodys_own_files_are(client, tmp_path, version):
    with fails("NOT_FOUND", "has no rewind"):
        client.rewind_save(tmp_path)
    client.open(rewind=5, viewport=SMALL)
    shutil.copytree(Path(__file__).parents[1] / f"formats/rewind-v{version}", tmp_path, dirs_exist_ok=True)
    client.navigate((tmp_path / "index.html").as_uri())
    client.wait(expression=f"video.readyState >= 2 && {ROWS}.some(row => row.includes(' step '))")
    assert client.session in Path(client.rewind_save(tmp_path)["path"]).read_text()
    (tmp_path / "index.html").write_text("my site")
    with fails("CAPTURE_FAILED", "not a rewind's"):
        client.rewind_save(tmp_path)
    assert (tmp_path / "index.html").read_text() == "my site"


def test_an_agent_has_it_unless_it_is_turned_off(daemon, site):
    with capd.Tools(daemon.socket) as tools, capd.Tools(daemon.socket, rewind=False) as without:
        for each in (tools, without):
            each["browser_navigate"](url=site.page("<body style='background:#0f0'>"))
        saved = tools["browser_rewind"]()
        assert colour(picture(Path(saved["dir"], "last.png"))) == GREEN
        assert "--no-rewind" in without.call("browser_rewind", {})["error"]
