"""A press reaches the element that was asked for, or no element; `drag`; and taking turns."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.errors import fails

# The page's first listener notes whatever it gets.
SPY = """<script>got = []; for (const type of ["pointerdown", "mousedown", "mouseup", "click"])
addEventListener(type, e => got.push([type, e.composedPath()[0].id]), true)</script>"""
PRESS = ["pointerdown", "mousedown", "mouseup", "click"]
ROWS = "".join(
    f"<p style='margin:0'><button id=b{n} style='height:30px'>Delete {n}</button>" for n in range(6)
)
# The rows shift by one when the mouse first arrives, which is after capd has aimed.
SHIFT = "addEventListener('mousemove', () => gap.style.height = '30px', {once: true})"


def value(client, expression):
    return client.eval(expression)["value"]


def pressed(name):
    return [[kind, name] for kind in PRESS]


def test_clicks_on_a_page_that_shifts_at_random_reach_no_other_element(client, site):
    client.navigate(site.url("shifting-rows.html"), wait_until="load")
    asked = random.Random(1).choices(range(8), k=25)
    for row in asked:
        client.click(f"#delete{row}", wait_until="commit")
    assert value(client, "reached") == [f"{kind} delete{row}" for row in asked for kind in PRESS]


@pytest.mark.parametrize(
    "page",
    [
        f"<div id=gap></div>{ROWS}<script>{SHIFT}</script>",
        f"<style>p:hover {{ padding-top: 30px }}</style>{ROWS}",
        f"<div id=gap></div>{ROWS}<script>b3.onmousedown = () => gap.style.height = '30px'</script>",
        f"<div id=gap></div><script>{SHIFT}</script><div><template shadowrootmode=open>{ROWS}</template>",
    ],
    ids=["before the press", "under hover", "during the press", "in a shadow root"],
)
def test_the_page_gets_only_the_press_that_lands(client, site, page):
    client.navigate(site.page(SPY + page))
    client.click("#b3")
    assert value(client, "got") == pressed("b3")


@pytest.mark.slow
def test_a_press_is_checked_in_a_closed_root_and_in_a_card(client, site):
    client.navigate(
        site.page(f"""<div id=gap></div><div id=host></div><script>got = []; {SHIFT};
            const root = host.attachShadow({{mode: "closed"}}); root.innerHTML = `{ROWS}`;
            root.addEventListener("mousedown", e => got.push(e.target.id))</script>""")
    )
    client.click("#b3")
    assert value(client, "got") == ["b3"]
    client.navigate(
        site.page(f"""{SPY}<div id=gap></div><div id=card style="cursor:pointer;height:90px">
            <button style="display:block;width:100%;height:30px">Delete</button>Card</div>
            <script>{SHIFT}</script>""")
    )
    client.click("#card")
    assert value(client, "got") == pressed("card")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_press_that_misses_its_frame_or_hits_another_reaches_nothing(client, site, host):
    tell = "<script>onmousedown = e => top.postMessage(e.target.id, '*')</script>"
    inner = site.page(
        f"<body style=margin:0><button id=inner style=height:100px>In</button>{tell}", host=host
    )
    frame = f"<iframe src={inner} style=display:block;border:0;height:100px></iframe>"
    outer = "<button id=outer style=display:block;height:100px>Out</button>"
    hear = (
        "<script>got = []; onmessage = e => e.data ? got.push(e.data) : gap.style.height = '100px'</script>"
    )
    shift = "<script>onmousemove = () => gap.style.height = '100px'</script>"
    client.navigate(site.page(f"<div id=gap></div>{frame}{outer}{hear}{tell}{shift}"))
    client.click("#outer")
    assert value(client, "got") == ["outer"]
    client.navigate(site.page(f"<div id=gap></div>{outer}{frame}{hear}{tell}"))
    client.eval("frames[0].focus(); onmouseover = () => gap.style.height = '100px'")
    client.click("#inner")
    client.click("iframe", wait_until="commit")
    assert "outer" not in client.wait(expression="got.includes('inner') && got")["value"]


@pytest.mark.parametrize(
    "answer", ["this.remove()", "hidden = true", "veil.hidden = false", "outerHTML = outerHTML"]
)
@pytest.mark.parametrize("tag", ["button", "x-button"])
def test_a_press_that_the_page_answers_at_once_is_not_repeated(client, site, answer, tag):
    client.navigate(
        site.page(f"""<{tag} id=b onmousedown="presses++; {answer}">Open</{tag}>
            <div id=veil hidden style="position:fixed;inset:0"></div><script>presses = 0</script>""")
    )
    client.click("#b", timeout_ms=5_000)
    assert value(client, "presses") == 1


def test_what_always_dodges_is_an_error_and_leaves_the_page_usable(client, site):
    dodge = "style.marginLeft = style.marginLeft ? '' : '200px'"
    client.navigate(site.page(f'{SPY}<button id=b onmouseover="{dodge}">Catch</button>'))
    for action in (client.click, client.hover):
        with fails("TIMEOUT", "moves away"):
            action("#b", timeout_ms=700)
    client.click(x=300, y=300)
    assert value(client, "got") == pressed("")


def test_a_click_that_times_out_on_a_busy_page_leaves_it_usable(client, site):
    stall = (
        "onmouseover = null; setTimeout(() => { for (const end = Date.now() + 1500; Date.now() < end;); })"
    )
    client.navigate(site.page(f'{SPY}<button id=b onmouseover="{stall}">Slow</button>'))
    with fails("TIMEOUT", "cannot click"):
        client.click("#b", timeout_ms=700)
    client.click(x=300, y=300)
    assert value(client, "got")[-len(pressed("")) :] == pressed("")


def test_a_sandboxed_frame_and_a_hidden_root_still_take_clicks(client, site):
    client.navigate(
        site.page("""<iframe sandbox srcdoc="<input type=checkbox>"></iframe><x-b id=host>Go</x-b><script>
            const root = host.attachShadow({mode: "closed"}); root.innerHTML = "<button><slot></button>";
            root.firstChild.onclick = () => went = true</script>""")
    )
    client.check("input")
    client.click("#host")
    assert value(client, "went") and "(checked)" in client.snapshot()["text"]


def test_a_mark_finds_the_original_and_never_a_copy(client, site):
    client.navigate(site.page("<button onclick='hit = this'>Delete</button>"))
    (mark,) = re.findall(r"\[capd=\w+\]", client.snapshot()["text"])
    client.eval("first = document.querySelector('button'); first.before(first.cloneNode(true))")
    client.click(mark)
    assert value(client, "hit === first")
    client.eval("first.before(first.cloneNode(true))")
    assert client.snapshot()["text"].splitlines()[2].startswith(mark)
    client.eval("first.replaceWith(first.cloneNode(true))")
    with fails("NOT_FOUND", "new snapshot"):
        client.click(mark, timeout_ms=300)


BOARD = """<div id=todo style="height:100px"><p id=c style="user-select:none">Card</div>
<div style="height:{gap}px"></div><div id=done style="height:100px">Done</div><p id=other>Other</p>"""
BY_POINTER = """<script>c.onpointerdown = down => {
  const ghost = document.body.appendChild(c.cloneNode(true));
  onpointermove = e => ghost.style = `position:fixed;margin:0;left:${e.x - 9}px;top:${e.y - 9}px`;
  onpointerup = e => {
    ghost.remove(); onpointermove = onpointerup = null;
    if (document.elementFromPoint(e.x, e.y) == done) done.append(c);
  };
}</script>"""
NATIVE = """<script>c.draggable = true; c.ondragstart = e => e.dataTransfer.setData("text", "c");
ondragover = done.ondragover = e => e.preventDefault();
done.ondrop = e => done.append(window[e.dataTransfer.getData("text")])</script>"""


@pytest.mark.parametrize("script", [NATIVE, BY_POINTER], ids=["native", "by pointer"])
def test_a_drag_reaches_a_place_below_the_fold_or_says_that_it_was_not_taken(each_client, site, script):
    each_client.navigate(site.page(BOARD.format(gap=2000) + script))
    with fails("ACTION_FAILED", "nothing has changed"):
        each_client.drag("#c", "#other")
    with fails("NOT_FOUND", "#absent"):
        each_client.drag("#c", "#absent", timeout_ms=1_500)
    assert value(each_client, "c.parentNode.id") == "todo"
    each_client.drag("text=Card", "text=Done")
    assert value(each_client, "c.parentNode.id") == "done"


def test_a_drop_goes_to_a_free_part_of_its_place_or_nowhere(client, site):
    client.navigate(
        site.page("""<svg width=600 height=300><rect id=to x=300 y=100 width=40 height=40 />
            <rect id=cover x=290 y=90 width=60 height=60 /><rect id=c y=100 width=20 height=20 /></svg>
            <p id=o></p><script>got = []; onmouseup = e => got.push(e.target.id);
            c.onmousedown = e => { e.preventDefault(); o.append("Selected") }</script>""")
    )
    with fails("ACTION_FAILED", "covered by <rect.*cover"):
        client.drag("#c", "#to")
    client.eval("cover.setAttribute('width', 35)")
    client.drag("#c", "#to")
    assert value(client, "got.filter(Boolean)") == ["to"]


def test_what_is_carried_does_not_cover_the_place(client, site):
    client.navigate(
        site.page("""<p id=to>There</p><p id=c style="position:fixed;margin:0;top:200px">Card</p><script>
            c.onmousedown = () => onmousemove = e => e.buttons
              && Object.assign(c.style, {left: e.x - 9 + "px", top: e.y - 9 + "px"})</script>""")
    )
    client.drag("#c", "#to")
    assert value(client, "c.offsetTop") < 50


def test_a_drag_sorts_a_list_that_makes_room_as_it_goes(client, site):
    client.navigate(
        site.page("""<ul id=list><li draggable=true>A<li draggable=true>B<li draggable=true>C</ul><script>
            list.ondragstart = e => held = e.target;
            list.ondragover = e => { e.preventDefault(); if (e.target != held) e.target.after(held) }
            </script>""")
    )
    client.drag("text=A", "text=C")
    assert value(client, "list.textContent") == "BCA"


@pytest.mark.parametrize("gap", ["held", "document.createElement('li')"], ids=["itself", "placeholder"])
def test_a_row_that_is_dragged_by_its_handle_takes_the_place_of_the_other(client, site, gap):
    rows = "".join(f"<li><div id={name} style='height:40px'>{name}</div>" for name in "abcd")
    client.navigate(
        site.page(f"""<style>li {{ height: 60px; user-select: none }}</style><ul id=list>{rows}</ul><script>
            list.onmousedown = e => {{
              const held = e.target.closest("li"), gap = {gap};
              held.replaceWith(gap);
              onmousemove = ({{target, y}}) => {{
                const row = target.closest("li"), box = row?.getBoundingClientRect();
                if (row && row != gap) row[y > box.y + box.height / 2 ? "after" : "before"](gap);
              }};
              onmouseup = () => {{ gap.replaceWith(held); onmousemove = null }};
            }}</script>""")
    )
    client.drag("#a", "#c")
    assert value(client, "list.textContent") == "bcad"


def test_actions_and_pictures_in_one_session_take_turns(daemon, client, site):
    tall = "<div style=height:9000px></div>"
    client.navigate(site.page(f"{SPY}<input id=a><input id=b><button id=go>Go</button>{tall}"))
    calls = [("type", "#a", "aaaaaaaa"), ("screenshot",), ("type", "#b", "bbbbbbbb"), ("click", "#go")]

    def call(method, *arguments):
        with daemon.client(session=client.session) as other:
            getattr(other, method)(*arguments, **({} if arguments else {"full_page": True}))

    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda each: call(*each), calls))
    assert value(client, "[a.value, b.value, got]") == ["aaaaaaaa", "bbbbbbbb", pressed("go")]
