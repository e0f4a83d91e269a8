"""A picture shows animations at their end, and the page's own go on as if none had been taken."""

import pytest

from tests.support.picture_pages import show
from tests.support.pictures import GREEN, RED, colours, picture

# Each box is red now, and green as it should be pictured.
BOXES = """<style>div, svg { display: block; height: 20px; width: 99px; background: #0f0 }
    @keyframes to-green { 0%, 90% { background: red } to { background: #0f0 } }
    @keyframes to-red { from { background: #0f0 } 10%, to { background: red } }
    @keyframes red { from, to { background: red } }
    @keyframes fade { to { opacity: 0 } } @keyframes leave { to { translate: -200px } }</style>
    <div style="background:red;animation:fade 60s step-end forwards"></div>
    <div style="background:red;animation:leave 60s step-end forwards"></div>
    <div style="animation:red 60s"></div>
    <div style="animation:red 20s 3"></div>
    <div style="background:red;animation:to-green 60s forwards"></div>
    <div style="background:red;animation:to-green 9s 60s forwards"></div>
    <div style="animation:to-red 60s reverse both"></div>
    <div style="animation:to-red 60s -30s 2 alternate both"></div>
    <div id=transition style="background:red;transition:background 60s step-end"></div>
    <div id=scripted></div><div id=endless></div>
    <svg><rect width=99 height=20 fill=#0f0><animate id=smil attributeName=fill values="red;red" dur=20s
    repeatCount=3 /></rect></svg>"""
START = """const report = type => fetch(`/ended?${type}`, {method: "POST"});
    const start = root => {
      const get = id => root.getElementById(id);
      get("transition").offsetWidth;
      get("transition").style.background = "#0f0";
      get("scripted").animate({background: ["red", "red"]}, 60e3);
      get("endless").animate({background: ["#0f0", "red", "red", "red"]},
        {duration: 90e3, iterations: Infinity}).currentTime = 40e3;
      for (const type of ["animationend", "animationiteration", "animationcancel", "transitionend",
        "transitioncancel"]) root.addEventListener(type, () => report(type), true);
      get("smil").onend = get("smil").onrepeat = event => report(event.type);
      for (const animation of root.getAnimations()) {
        animation.onfinish = animation.oncancel = event => report(event.type);
        animation.finished.finally(() => report("finished"));
      }
      window.state = () => root.getAnimations().map(({playState, startTime, playbackRate, effect}) =>
        [playState, startTime, playbackRate, effect.getTiming()]);
      window.ready = Promise.all(root.getAnimations().map(animation => animation.ready));
    };"""
IN_DOCUMENT = f"{BOXES}<script>{START} start(document)</script>"
IN_SHADOW = f"""<p id=host></p><script>{START}
    host.attachShadow({{mode: "open"}}).innerHTML = `{BOXES}`; start(host.shadowRoot)</script>"""


def endings(client, site, since):
    client.wait(ms=150)
    return [path for path, _ in site.requests[since:] if path.startswith("/ended")]


@pytest.mark.parametrize("html", [IN_DOCUMENT, IN_SHADOW], ids=["document", "shadow"])
def test_a_picture_ends_no_animation(client, site, html):
    since = len(site.requests)
    show(client, site.page(f"{html}<p style=height:900px>"))
    before = client.eval("ready.then(state)")
    for area in ({}, {"full_page": True}, {"mask": ["#scripted"]}):
        shown = colours(picture(client.screenshot(animations="finish", **area)))
        assert (GREEN in shown, RED in shown) == (True, False)
    client.pdf(animations="finish")
    assert endings(client, site, since) == []
    assert client.eval("state()") == before
    assert RED in colours(picture(client.screenshot(animations="leave")))


def test_nor_one_in_a_frame_of_another_site(each_client, site):
    since = len(site.requests)
    show(each_client, site.page(f"<iframe src={site.page(IN_DOCUMENT, 'localhost')} height=300></iframe>"))
    shown = colours(picture(each_client.screenshot(animations="finish")))
    each_client.pdf(animations="finish")
    assert (GREEN in shown, RED in shown, endings(each_client, site, since)) == (True, False, [])


def test_an_animation_ends_once_and_at_its_own_time(client, site):
    show(
        client,
        site.page("""<style>@keyframes go { to { opacity: 0 } }</style><p id=p>Soon<script>ends = [];
            p.onanimationend = event => ends.push(performance.now() - began)</script>"""),
    )
    client.eval("began = performance.now(); p.style.animation = 'go .6s'")
    while not (ends := client.eval("ends")["value"]):
        client.screenshot(animations="finish")
    client.screenshot(animations="finish")
    assert (ends[0] > 550, client.eval("ends")["value"]) == (True, ends)


def test_what_the_scrolling_starts_is_not_ended_early(client, site):
    show(
        client,
        site.page("""<style>@keyframes in { from { opacity: 0 } }</style><p style=height:1200px>
            <div id=d style="height:99px;background:#0f0"></div><script>ends = [];
            new IntersectionObserver(([entry]) => {
              if (!entry.isIntersecting || d.style.animation) return;
              began = performance.now();
              d.style.animation = "in 2.9s step-end";
            }).observe(d);
            d.onanimationend = () => ends.push(performance.now() - began)</script>"""),
    )
    assert GREEN in colours(picture(client.screenshot(full_page=True, animations="leave")))
    assert client.eval("ends.filter(ms => ms < 2800)") == {"value": []}


def test_a_view_transition_is_not_ended(client, site):
    show(client, site.page("<style>::view-transition-group(*) { animation-duration: 99s }</style><body>"))
    client.eval("""ended = false; document.body.style.background = "red";
        change = document.startViewTransition(() => document.body.style.background = "#0f0");
        change.finished.then(() => ended = true); change.ready""")
    assert colours(picture(client.screenshot(animations="finish"))) == {GREEN}
    assert client.eval("ended") == {"value": False}
