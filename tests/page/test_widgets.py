"""Widgets whose parts mislead: an action reaches what a person would, and nothing that a person could not."""

import pytest

from tests.support.errors import fails


def value(client, expression):
    return client.eval(expression)["value"]


def test_an_open_picker_does_not_undo_the_value(client, site):
    client.navigate(
        site.page("""<input id=i type=date value=2026-03-11 onclick="showPicker()"
            onkeydown="if (event.key == 'Enter') saved = value; if (event.key == 'Escape') hidden = true">""")
    )
    client.click("#i")
    client.fill("#i", "2026-04-02", submit=True)
    assert value(client, "[window.saved, i.value, i.hidden]") == ["2026-04-02", "2026-04-02", False]


def test_a_value_that_enter_changes_is_an_error(client, site):
    client.navigate(site.page("<input id=i onchange='value = Math.min(value, 10)'>"))
    with fails("ACTION_FAILED", "when Enter was pressed") as caught:
        client.fill("#i", "25", submit=True)
    assert caught.value.details["value"] == "10"


def test_a_field_is_filled_only_if_a_person_could_reach_it(client, site):
    client.navigate(
        site.page("""<div style="opacity:0"><textarea id=closed tabindex=-1></textarea></div>
            <div style="height:0;overflow:hidden">Folded <input id=folded></div>
            <div style="opacity:0;pointer-events:none"><input id=faded></div>
            <input id=clear style="opacity:0"><textarea id=shown aria-label=Open></textarea>
            <div style="width:1px;height:1px;overflow:hidden"><input id=keys></div>""")
    )
    for selector in ("#closed", "#folded", "#faded"):
        with fails("ACTION_FAILED", "closed or transparent"):
            client.fill(selector, "x", timeout_ms=1_000)
    for selector in ("#clear", "textarea", "#keys"):
        client.fill(selector, "x")
    filled = "[...document.querySelectorAll('[id]')].filter(each => each.value).map(each => each.id)"
    assert value(client, filled) == ["clear", "shown", "keys"]


def test_words_are_pressed_where_they_are(client, site):
    client.navigate(
        site.page("""<x-box id=b style="display:block"><template shadowrootmode=open>
            <div><label><input type=checkbox><slot></slot></label></div></template>Terms</x-box>
            <p onclick="got = this.id" id=p><i aria-hidden=true>▼</i>Blue</p>""")
    )
    for selector, is_checked in (("text=Terms", True), ("#b", False)):
        client.click(selector)
        assert value(client, "b.shadowRoot.querySelector('input').checked") == is_checked
    client.click('text="Blue"')
    assert value(client, "got") == "p"


def test_a_box_that_is_only_drawn_is_checked_through_its_item(client, site):
    client.navigate(
        site.page("""<div role=treeitem onclick="b.checked = !b.checked"><input id=b type=checkbox
            style="pointer-events:none"> Paris <button onclick="remove()" id=d>Delete</button></div>""")
    )
    client.check("#b")
    assert value(client, "[b.checked, d.isConnected]") == [True, True]


TAGGED = """<div id=w style="position:relative;width:300px;height:30px"><select hidden></select>
<label for=c style="position:absolute;pointer-events:none">Class</label>
<input id=c role=combobox readonly aria-controls=l style="pointer-events:none;width:100%">
<button style="position:absolute;inset:0 20%" onclick="removed = true">Delete</button></div><p id=o></p>
<div id=l role=listbox hidden style="height:100px;overflow:auto"><div style="height:600px;position:relative">
</div></div><script>removed = false;
const draw = () => l.firstChild.innerHTML = [0, 1, 2, 3, 4, 5, 6].map(n => n + Math.floor(l.scrollTop / 20))
  .filter(n => n < 30).map(n => `<div role=option style="position:absolute;top:${n * 20}px">Seat ${n}</div>`)
  .join("");
l.onscroll = draw;
w.onclick = () => { c.ariaExpanded = !(l.hidden = false); draw() };
l.onclick = e => { c.value = e.target.textContent; c.ariaExpanded = !(l.hidden = true) };
c.onkeydown = () => c.ariaExpanded = !(l.hidden = true)</script>"""


def test_a_list_is_opened_by_its_widget_and_scrolled_to_the_option(client, site):
    client.navigate(site.page(TAGGED))
    for option in ("Seat 27", "Seat 2"):
        client.select("#c", option)
        assert value(client, "[c.value, removed]") == [option, False]
    with fails("NOT_FOUND", "'Seat 0'.*'Seat 29'"):
        client.select("#c", "Seat 30")
    client.click("text=Class")
    assert value(client, "[l.hidden, removed]") == [False, False]
    client.eval("o.outerHTML = '<p class=veil style=\"position:fixed;inset:0;margin:0\">Saving</p>'")
    with fails("TIMEOUT", 'covered by <p class="veil">, at the words "Saving"'):
        client.click("#c", timeout_ms=1_000)


def test_a_list_that_hears_only_real_keys_is_searched(client, site):
    client.navigate(
        site.page("""<textarea id=c role=combobox aria-expanded=true aria-controls=l></textarea>
            <ul id=l role=listbox><li role=option>Acme</ul><script>
            c.onkeyup = e => e.key.length == 1 && (l.innerHTML = ["Acme", "Bosch"]
              .filter(name => name.startsWith(c.value)).map(name => `<li role=option>${name}`).join(""));
            l.onclick = e => { c.value = e.target.textContent; l.innerHTML = ""; c.ariaExpanded = false }
            </script>""")
    )
    assert client.fill("#c", "Bo")["suggestions"] == ["Bosch"]
    client.select("#c", "Acme")
    assert value(client, "c.value") == "Acme"


def test_select_works_a_button_that_opens_choices_and_presses_no_other(client, site):
    client.navigate(
        site.page("""<div><button id=b onclick="l.hidden = false">Small</button><ul id=l hidden
            onclick="b.textContent = event.target.textContent; hidden = true"><li>Small<li>Large</ul></div>
            <button id=d onclick="remove()">Delete</button>""")
    )
    client.select("#b", "Large")
    with fails("BAD_REQUEST", "not a field"):
        client.select("#d", "Large")
    assert value(client, "[b.textContent, d.isConnected]") == ["Large", True]


@pytest.mark.parametrize("shown", ["(12) 3-4", "12.34", "-1234"])
def test_punctuation_that_a_page_adds_is_a_difference(client, site, shown):
    client.navigate(site.page(f"<input id=i oninput=\"value = '{shown}'\">"))
    with fails("ACTION_FAILED", "the page changed"):
        client.fill("#i", "1234")
    assert value(client, "i.value") == shown


def test_a_wide_thing_begins_where_it_is_dropped(client, site):
    days = "".join(
        f"<td style='width:100px;height:60px;padding:0' align=right><a>{day}</a>" for day in range(7)
    )
    client.navigate(
        site.page(f"""<body style="margin:0;user-select:none"><table cellspacing=0><tr>{days}</table>
            <div id=bar style="width:300px;position:relative">Fair</div><script>
            bar.onmousedown = down => {{ const grip = down.x - bar.offsetLeft;
              onmouseup = up => bar.style.left = Math.round((up.x - grip) / 100) * 100 + "px" }}</script>""")
    )
    client.drag("#bar", 'text="4"')
    assert value(client, "bar.offsetLeft") == 400
    client.drag("#bar", x=250, y=30)
    assert value(client, "bar.offsetLeft") == 100
    with fails("BAD_REQUEST", "either `to`"):
        client.drag("#bar")


def test_a_snapshot_names_what_is_drawn_and_leaves_out_what_is_put_away(client, site):
    client.navigate(
        site.page("""<style>#h::before { content: "Heading" }</style><span role=button id=h></span>
            <span role=button data-value=red></span><div contenteditable data-placeholder=Notes></div>
            <div style="opacity:0"><textarea tabindex=-1>old</textarea></div>
            <input tabindex=-1 aria-hidden=true style="opacity:0">
            <label for=c>City</label><label for=c>City</label><input id=c>
            <button><i style="font-family:Icons">play_arrow</i> Food</button>
            <p style="cursor:move">Card</p>""")
    )
    assert [line.partition(" ")[2] for line in client.snapshot()["text"].splitlines()] == [
        "button: Heading",
        "button: red",
        "textbox: Notes",
        "textbox: City",
        "button: Food",
        "draggable: Card",
    ]


def test_a_row_that_the_page_reuses_is_not_pressed_for_another(client, site):
    client.navigate(
        site.page("""<div id=s style="height:60px;overflow:auto"></div><script>
            s.innerHTML = "<button style='display:block;height:50px' onclick='got = innerText'></button>"
              .repeat(6);
            draw = first => [...s.children].forEach((each, at) => each.textContent = `Day ${first + at}`);
            draw(1);
            s.onscroll = () => draw(31)</script>""")
    )
    marks = {line.split(": ")[-1]: line.split()[0] for line in client.snapshot()["text"].splitlines()}
    with fails("TIMEOUT", "something else"):
        client.click(marks["Day 6"], timeout_ms=1_000)
    with fails("NOT_FOUND", "new snapshot"):
        client.click(marks["Day 2"], timeout_ms=300)
    assert value(client, "window.got ?? 'none'") == "none"


def test_what_changes_its_words_under_the_mouse_or_leaves_presses_to_its_host_is_pressed(client, site):
    client.navigate(
        site.page("""<script>got = []</script>
            <button onmouseenter="innerText = 'Unfollow'" onclick="got.push(1)">Following</button>
            <x-tab onclick="got.push(2)" style="display:inline-block"><template shadowrootmode=open>
            <button style="pointer-events:none"><slot></slot></button></template><b>Dark</b></x-tab>
            <button onclick="got.push(3)"><i class=fa-times></i></button>
            <div style="width:200px;overflow:hidden;display:flex"><p style="flex:0 0 200px">March</p>
            <p style="flex:0 0 200px" aria-hidden=true>April</p></div>""")
    )
    for words in ("Following", "Dark", "times icon"):
        client.click(f"text={words}")
    assert value(client, "got") == [1, 2, 3]
    assert client.snapshot()["text"].split()[-1] == "March"


def test_upload_opens_the_chooser_where_a_person_could(client, site):
    client.navigate(
        site.page("""<input id=f type=file hidden><input id=deaf type=file hidden>
            <label for=f onclick="f.onchange = () => got = f.files[0].name">Pick</label>""")
    )
    client.upload("#f", [__file__])
    assert value(client, "got") == "test_widgets.py"
    client.upload("#deaf", [__file__])  # a script may read it later
    assert value(client, "deaf.files[0].name") == "test_widgets.py"


def test_a_drag_steers_the_gap_and_reads_the_order_back(client, site):
    client.navigate(
        site.page("""<style>p { height: 40px; margin: 0; user-select: none }</style>
            <div id=list style="margin-top:60px"><p>A<p>B<p>C<p>D</div><script>
            slip = 0;
            list.onmousedown = ({target: held}) => {
              const others = [...list.children].filter(each => each != held);
              let at;
              const put = index => list.insertBefore(held, others[index] ?? null);
              onmousemove = ({y}) => put(at = Math.max(0, Math.floor((y - list.offsetTop + 30) / 40)));
              onmouseup = () => { put(at + slip); onmousemove = null };
            }</script>""")
    )
    client.drag("text=D", "text=A")
    assert value(client, "slip = 1, list.textContent") == "DABC"
    with fails("ACTION_FAILED", "number 2 of its list, and not 1"):
        client.drag("text=C", "text=D")


def test_select_confirms_a_dialog_of_radio_buttons(client, site):
    client.navigate(
        site.page("""<p><button id=b aria-haspopup=dialog onclick="d.showModal()">Pet</button></p>
            <dialog id=d><label><input type=radio name=p value=Cat>Cat</label>
            <label><input type=radio name=p value=Dog>Dog</label>
            <button onclick="b.innerText = d.querySelector(':checked').value; d.close()">OK</button>
            </dialog>""")
    )
    client.select("#b", "Dog")
    assert value(client, "[b.innerText, d.open]") == ["Dog", False]


def test_select_needs_the_button_of_a_dialog_unless_that_closes_by_itself(client, site):
    page = """<p><button id=b aria-haspopup=dialog onclick="d.showModal()">Pet</button></p>
        <dialog id=d onchange="{}"><label><input type=radio name=p value=Cat>Cat</label>
        <label><input type=radio name=p value=Dog>Dog</label><button disabled>OK</button></dialog>"""
    client.navigate(site.page(page.format("b.innerText = 'Dog'; setTimeout(() => d.close(), 500)")))
    client.select("#b", "Dog")
    assert value(client, "[b.innerText, d.open]") == ["Dog", False]
    client.navigate(site.page(page.format("")))
    with fails("TIMEOUT", "cannot confirm the choice"):
        client.select("#b", "Dog")


def test_a_value_may_be_told_in_words_or_written_anew(client, site):
    client.navigate(
        site.page("""<input id=i onchange="value = value.replace(/:00$/, ':0')">
            <div id=s role=slider tabindex=0 aria-valuemin=0 aria-valuemax=0 aria-valuenow=0 aria-valuetext=9
            onkeydown="if (event.key == 'ArrowUp') this.ariaValueText++">hour</div>""")
    )
    client.fill("#i", "2026-03-14 09:30:00")
    client.fill("#s", "11")
    assert value(client, "[i.value, s.ariaValueText]") == ["2026-03-14 09:30:0", "11"]


def test_an_option_that_is_only_highlighted_is_still_clicked(client, site):
    client.navigate(
        site.page("""<div><b id=tag></b><textarea id=i aria-autocomplete=list aria-controls=l
            oninput="l.hidden = false"></textarea></div>
            <ul id=l role=listbox aria-multiselectable=true hidden>
            <li role=option aria-selected=true
            onclick="tag.append(innerText); i.value = ''; l.hidden = true">Red</ul>""")
    )
    client.select("#i", "Red")
    assert value(client, "tag.innerText") == "Red"


SKILLS = """<div><label for=s>Skills</label>
<div id=w tabindex=0 style="position:relative;width:200px;height:30px">
<select id=s multiple hidden><option>CSS<option>Java<option>Go</select><span id=t></span>
<div id=m hidden style="position:absolute;top:30px">
<div>CSS</div><div>Java</div><div>Go</div></div></div></div>
<script>writes = true; w.onclick = () => m.hidden = false; w.onblur = () => m.hidden = true;
m.onclick = ({target}) => { target.hidden = true; t.innerHTML += `<b>${target.textContent}</b> `;
  for (const each of s.options) each.selected ||= writes && each.text == target.textContent }</script>"""


def test_a_widget_and_its_hidden_select_hold_the_same(client, site):
    client.navigate(site.page(SKILLS))
    for option in ("Java", "Go", "Java"):
        client.select("#w", option)
    held = "[t.innerText.trim(), [...s.selectedOptions].map(each => each.text), m.hidden]"
    assert value(client, held) == ["Java Go", ["Java", "Go"], True]
    with fails("ACTION_FAILED", r"still shows \['Java'\]"):
        client.select("label", "Go")
    client.eval("writes = false")
    with fails("ACTION_FAILED", "hidden select does not hold it"):
        client.select("#w", "CSS", timeout_ms=4_000)


def test_a_plain_input_is_a_list_if_a_click_opens_one(client, site):
    client.navigate(
        site.page("""<input id=plain value=kept><input id=i onclick="l.hidden = !l.hidden">
            <ul id=l hidden onclick="i.value = event.target.textContent; hidden = true">
            <li>Oslo<li>Lima</ul>""")
    )
    client.select("#i", "Lima")
    with fails("BAD_REQUEST", "takes text"):
        client.select("#plain", "Lima")
    assert value(client, "[i.value, plain.value]") == ["Lima", "kept"]


def test_boxes_and_cells_are_found_by_the_names_that_they_seem_to_have(client, site):
    client.navigate(
        site.page("""<p><input type=radio name=plan><label>Free</label>
            <p><input type=radio name=plan id=pro><label>Pro</label></p>
            <div role=gridcell aria-label="15 April" onclick="day = 15">15</div>""")
    )
    client.check("text=Pro")
    client.click("text=15 April")
    assert value(client, "[pro.checked, day]") == [True, 15]
    assert "radio: Pro (checked)" in client.snapshot()["text"]


def test_a_box_is_clicked_again_if_the_press_only_closed_a_popup(client, site):
    client.navigate(
        site.page("""<input id=i onfocus="l.hidden = false"><div><input id=b type=checkbox></div>
            <ul id=l hidden style="position:absolute;top:28px;left:0;margin:0;width:99px;height:60px">
            <li>9:30</ul>
            <script>onclick = () => l.hidden = true</script>""")
    )
    client.fill("#i", "9:30")
    client.check("#b")
    assert value(client, "b.checked") is True


def test_the_cells_that_a_filter_draws_are_no_suggestions(client, site):
    client.navigate(
        site.page("""<table><tr><th><input id=i oninput="c.innerHTML = '<a href=#>Robe</a>'">
            <tr><td id=c>Soap</table>""")
    )
    assert "suggestions" not in client.fill("#i", "Ro")


def test_a_field_that_takes_no_text_says_what_works_it(client, site):
    client.navigate(
        site.page("""<p><span tabindex=0>10</span><input id=tip readonly tabindex=-1>
            <i id=handle style="position:absolute;padding:5px"></i>
            <p><input id=search style="position:absolute"><input id=list onfocus="search.focus()">""")
    )
    for selector, code, reason in (
        ("#tip", "TIMEOUT", "arrow keys"),
        ("#handle", "BAD_REQUEST", "arrow keys"),
        ("#list", "TIMEOUT", 'hands the focus to <input id="search">'),
    ):
        with fails(code, reason):
            client.fill(selector, "35", timeout_ms=1_000)
