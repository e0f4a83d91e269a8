"""`uncover` hides consent banners, and nothing else."""

import pytest

from tests.support.picture_pages import BANDS, BANDS_HTML, codes, show
from tests.support.pictures import RED, colours, column, picture

PAGE = f"""<style>body {{ margin: 0 }} .over {{ position: fixed; background: #f00; z-index: 9 }}
    .bar {{ inset: auto 0 0; height: 70px }} .box {{ inset: 30% }}
    .dim {{ position: fixed; inset: 0; background: #0008 }}</style><main>{BANDS_HTML}</main>
    <script>clicks = 0; onclick = () => clicks++; addEventListener("close", onclick, true)</script>"""
CHOICE = "<button>OK</button>"


@pytest.mark.parametrize(
    "banner",
    [
        f"<div class='over bar'>We use cookies to count visits. {CHOICE}</div>",
        f"<div class='over bar'>当サイトは閲覧情報を保存し、広告に利用します。{CHOICE}</div>",
        f"<div class='over bar'>Tovuti hii huhifadhi taarifa zako ili kuboresha huduma. {CHOICE}</div>",
        f"""<style>html, body {{ height: 100%; overflow: hidden }} main {{ filter: blur(5px) }}</style>
        <div class=dim></div><div class='over box'>Käytämme evästeitä. {CHOICE}</div>""",
        f"""<style>body {{ position: fixed; top: -500px; width: 100% }}</style>
        <div class=dim><div class='over box'>We value your privacy. {CHOICE}</div></div>""",
        f"""<dialog id=d class=over>May we and our partners track you? {CHOICE}</dialog>
        <script>d.showModal()</script>""",
        f"""<div><template shadowrootmode=open><div style="position:fixed;inset:0;background:#f00">
        This site stores cookies. {CHOICE}</div></template></div>""",
        f"""<div><template shadowrootmode=closed><div style="position:fixed;inset:auto 0 0;height:99px;
        background:#f00">This site stores cookies. {CHOICE}</div></template></div>""",
        "<iframe class='over bar' title='Consent message' srcdoc='<button>OK</button>'></iframe>",
        f"""<script>onscroll = () => {{ onscroll = null; document.body.insertAdjacentHTML(
        "beforeend", "<div class='over bar'>We use cookies here. {CHOICE}</div>") }}</script>""",
    ],
)
def test_a_banner_is_noted_or_else_hidden_with_its_backdrop_and_lock(client, site, banner):
    show(client, site.page(PAGE + banner), height=1000)
    assert "COVERED" in codes(client.screenshot(full_page=True))
    client.open(uncover=True)
    client.reload()
    shot = client.screenshot(full_page=True)
    assert (column(picture(shot), 250), shot["notes"], client.eval("clicks")) == (BANDS, [], {"value": 0})
    assert len(shot["uncovered"]) == 1
    client.click("main div", timeout_ms=5_000)
    client.scroll("bottom")
    assert client.eval("scrollY") == {"value": 2000}


@pytest.mark.parametrize(
    "own",
    [
        f"<header class=over style='inset:0 0 auto'>Cookies, baked daily. {CHOICE}</header>",
        f"<div class='over bar'><nav><a href=/a>Cookie recipes</a> <a href=/b>Privacy</a>"
        f"{CHOICE}</nav></div>",
        f"<div class='over bar'>You have three things in your basket. {CHOICE}</div>",
        f"<div class='over bar'>Wie können wir Ihnen heute helfen? Schreiben Sie uns.<input>{CHOICE}</div>",
        f"<div class=over style='inset:0 80% 0 0'>Chapter one is about cookies. {CHOICE}</div>",
        f"<div class=dim></div><div class='over box' role=dialog>Delete this file? {CHOICE}</div>",
        "<div class='over bar'>Payment failed. Card declined by issuing bank. <button>Retry</button></div>",
        f"<div class='over bar'>Ihre Sitzung läuft in fünf Minuten ab. Bitte speichern Sie. {CHOICE}</div>",
        "<div class=dim></div><div class='over box' role=dialog>Möchten Sie diese Datei wirklich endgültig "
        "löschen? <button>Ja</button><button>Abbrechen</button></div>",
        "<div class='over box' role=dialog>We will erase your personal data. <button>Delete</button></div>",
        f"<div class='over bar'>Privacy settings saved. {CHOICE}</div>",
        f"<div style='position:absolute;top:0;background:red'>We use cookies in this pie. {CHOICE}</div>",
        f"<style>main {{ display: none }}</style><div class=over style='inset:0'>"
        f"Bake cookies now. {CHOICE}</div>",
    ],
)
def test_the_pages_own_content_stays(client, site, own):
    show(client, site.page(PAGE + own))
    before = client.screenshot()
    client.open(uncover=True)
    assert (client.screenshot()["sha256"], RED in colours(picture(before))) == (before["sha256"], True)


def test_it_works_without_a_picture_and_can_be_turned_off(client, site):
    client.open(uncover=True)
    client.navigate(site.page(f"{PAGE}<div id=b class='over bar'>We use cookies here. {CHOICE}</div>"))
    client.wait(selector="#b", state="hidden", timeout_ms=5_000)
    assert client.screenshot()["uncovered"] == [{"element": "div#b", "text": "We use cookies here. OK"}]
    assert client.screenshot(mask=["#b"])["uncovered"] == [{"element": "div#b"}]
    client.open(uncover=False)
    assert codes(client.screenshot()) == ["COVERED"]
