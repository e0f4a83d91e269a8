"""A value is committed as a person would, and read back once the page has answered."""

import pytest

from tests.support.errors import fails

# It filters a moment late, has no roles, and closes when the field is left.
SUGGESTS = """<input id=i><div id=list style="position:absolute"></div><p id=o></p><script>
i.oninput = () => setTimeout(() => list.innerHTML = ["Paris", "Parma", "Rome"]
  .filter(name => name.startsWith(i.value)).map(name => `<div>${name}</div>`).join(""), 100);
i.onblur = () => setTimeout(() => { list.innerHTML = ""; if (window.strict) i.value = o.textContent }, 50);
list.onmousedown = e => i.value = o.textContent = e.target.textContent;
</script><input id=next>"""
SLIDER = """<div id=s role=slider tabindex=0 aria-valuemin=0 aria-valuemax=5000 aria-valuenow=100>=</div>
<script>s.onkeydown = e => setTimeout(() => {
  s.ariaValueNow = Math.max(0, +s.ariaValueNow + (KEYS[e.key] ?? 0));
  s.ariaValueText = ["Off", "Low", "High"][s.ariaValueNow / 100] ?? "Other";
});
s.ariaValueText = "Low"</script>"""


def value(client, expression):
    return client.eval(expression)["value"]


@pytest.mark.parametrize("verb", ["fill", "type"])
def test_the_page_hears_of_the_change_and_enter_can_follow(client, site, verb):
    client.navigate(site.url("fill-change-only.html"))
    client.eval("n.onkeydown = e => key = e.key")
    getattr(client, verb)("#n", "Ada")
    client.press("Enter")
    assert value(client, "[go.disabled, key]") == [False, "Enter"]


@pytest.mark.parametrize(
    ("verb", "page", "text", "held"),
    [
        ("fill", "fill-clamped.html", "25", "10"),
        ("type", "fill-clamped.html", "25", "10"),
        ("fill", "<input id=i onchange=\"setTimeout(() => value = 'old', 200)\">", "new", "old"),
        ("fill", "<input id=i onchange=\"fetch('green.svg').then(() => value = 'old')\">", "new", "old"),
        (
            "fill",
            "<input id=i onchange=\"setTimeout(() => outerHTML = '<input id=i value=old>')\">",
            "new",
            "old",
        ),
        ("fill", "<input id=i role=spinbutton oninput='ariaValueNow = Math.min(10, value)'>", "25", "10"),
        ("fill", "<p id=i contenteditable onblur=\"textContent = 'old'\">old</p>", "new", "old"),
        ("fill", "<input id=i type=date onblur=\"value = '2026-01-01'\">", "2020-01-01", "2026-01-01"),
        ("fill", "<input id=i onblur=\"this.after(value + ' is taken'); value = ''\">", "ada", ""),
        ("fill", "<input id=i oninput=\"setTimeout(() => outerHTML = '<input id=i>')\">", "new", ""),
        (
            "fill",
            "<iframe srcdoc=\"<input id=i onblur='setTimeout(() => value = 1, 150)'>\"></iframe>",
            "25",
            "1",
        ),
        ("type", "<input id=i maxlength=3>", "abcdef", "abc"),
        ("type", "<input id=i type=number>", "many", ""),
        ("type", "<input id=i oninput=\"value = value.replace('.', '')\">", "1.5", "15"),
    ],
)
def test_a_value_that_the_page_does_not_keep_is_an_error(client, site, verb, page, text, held):
    client.navigate(site.page(page) if "<" in page else site.url(page))
    with fails("ACTION_FAILED", "the page changed") as caught:
        getattr(client, verb)("#i", text)
    assert caught.value.details["value"] == held


@pytest.mark.parametrize(
    ("verb", "script", "text", "shown"),
    [
        (
            "fill",
            "i.onblur = () => o.value = i.value = (+i.value).toLocaleString('en') + '.00'",
            "1200",
            "1,200.00",
        ),
        ("fill", "i.onblur = () => { o.value = i.value; i.value = '' }", "urgent", "urgent"),
        ("fill", "i.onblur = () => { o.value = i.value; i.hidden = true }", "Title", "Title"),
        (
            "type",
            r"i.oninput = () => o.value = i.value = i.value.replace(/^(\d\d)(\d)/, '$1/$2')",
            "1226",
            "12/26",
        ),
    ],
)
def test_a_page_may_format_the_value_or_show_it_elsewhere(client, site, verb, script, text, shown):
    client.navigate(site.page(f"<input id=i><p><output id=o></output><script>{script}</script>"))
    getattr(client, verb)("#i", text)
    assert value(client, "o.value") == shown


@pytest.mark.parametrize("field", ["<input id=i value=old>", "<p id=i contenteditable>old</p>"])
def test_a_widget_that_hears_only_keys_gets_the_value(client, site, field):
    script = "kept = 'old'; i.onkeyup = () => kept = i.value ?? i.textContent"
    client.navigate(site.page(f"{field}<script>{script}</script>"))
    client.fill("#i", "new")
    assert value(client, "kept") == "new"


@pytest.mark.parametrize(
    ("mark", "submit", "message"),
    [
        ("cell.className = 'cell validation-fail'", False, "the page marks this value as invalid"),
        ("cell.className = 'has-error'; cell.append('Too old')", True, "Too old"),
        ("i.ariaInvalid = true; why.hidden = false", False, "At most 99"),
        ("i.className = 'no-error invalid:border-error'", False, None),
    ],
)
def test_a_value_that_the_page_marks_as_wrong_is_said_to_be(client, site, mark, submit, message):
    client.navigate(
        site.page(f"""<div id=cell><input id=i aria-label=Age aria-describedby=why></div>
            <p id=why hidden>At most 99</p>
            <script>i.onchange = () => {{ if (i.value > 99) {{ {mark} }} }}</script>""")
    )
    assert "invalid" not in client.fill("#i", "50", submit=submit)
    invalid = client.fill("#i", "150", submit=submit).get("invalid")
    assert invalid == (message and [{"name": "Age", "message": message}])


def test_the_buttons_of_a_calendar_are_no_options(client, site):
    client.navigate(
        site.page("""<input id=i role=combobox aria-haspopup=dialog aria-controls=days
            onfocus="days.hidden = false" onchange="value = value.replace('02-31', '03-03')">
            <div id=days role=dialog hidden><button>Next month</button></div>""")
    )
    assert "suggestions" not in client.fill("#i", "2026-02-11")
    with fails("ACTION_FAILED", "the page changed") as caught:
        client.fill("#i", "2026-02-31")
    assert "`select`" not in str(caught.value)


def test_a_transparent_box_that_ignores_a_click_is_checked_by_its_label(client, site):
    client.navigate(
        site.page("""<input id=i type=checkbox style="opacity:0" onclick="return false">
            <label for=i onclick="i.checked = !i.checked; return false">Gift</label>""")
    )
    client.check("#i")
    assert value(client, "i.checked")


def test_an_edit_that_only_enter_saves_says_so(client, site):
    page = "<input id=i onblur='hidden = true' onkeydown=\"if (event.key == 'Enter') saved = value\">"
    client.navigate(site.page(page))
    with fails("ACTION_FAILED", "closed when it was left.*submit"):
        client.fill("#i", "Title")
    client.reload()
    client.fill("#i", "Title", submit=True)
    assert value(client, "saved") == "Title"


def test_a_field_that_takes_only_its_options_gets_one_or_fails(client, site):
    client.navigate(site.url("fill-combobox.html"))
    client.fill("#c", "Large")
    client.fill("#n", "x")
    assert value(client, "[o.textContent, c.value]") == ["Large", "Large"]
    with fails("ACTION_FAILED", "`select`") as caught:
        client.fill("#c", "Medium")
    assert caught.value.details["value"] == "Large"


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("verb", ["fill", "type"])
def test_suggestions_stay_usable(client, site, verb, strict):
    client.navigate(site.page(f"{SUGGESTS}<script>strict = {int(strict)}</script>"))
    assert getattr(client, verb)("#i", "Par")["suggestions"] == ["Paris", "Parma"]
    client.click("text=Parma")
    assert value(client, "o.textContent") == "Parma"


def test_a_search_is_not_dropped_in_silence(client, site):
    client.navigate(site.page(f"{SUGGESTS}<script>strict = true</script>"))
    client.fill("#i", "Par")
    with fails("ACTION_FAILED", "no suggestion was chosen"):
        client.fill("#next", "x")
    client.fill("#i", "Rome")
    client.fill("#next", "x")
    assert value(client, "[o.textContent, next.value]") == ["Rome", "x"]


@pytest.mark.parametrize("later", ["requestAnimationFrame", "(move => setTimeout(move, 60))"])
def test_each_key_waits_for_the_focus_to_move_on(client, site, later):
    client.navigate(site.url("otp-late-focus.html"))
    client.eval(f"requestAnimationFrame = {later}.bind(window)", discard=True)
    client.type("input", "493817")
    assert value(client, "out.textContent") == "493817"


def test_a_choice_that_the_page_takes_back_later_is_an_error(client, site):
    client.navigate(
        site.page("""<input type=checkbox onchange="fetch('green.svg').then(() => checked = false)">
            <select onchange="setTimeout(() => selectedIndex = 0, 200)"><option>1<option>2</select>""")
    )
    with fails("ACTION_FAILED", "changed it back"):
        client.check("input")
    with fails("ACTION_FAILED", r"to \['1'\]"):
        client.select("select", "2")


@pytest.mark.parametrize(
    ("page", "option", "shown"),
    [("listbox-of-links.html", "feature", "o"), ("select-opening.html", "Beijing", "c")],
)
def test_select_works_a_list_of_links_and_one_that_moves(client, site, page, option, shown):
    client.navigate(site.url(page))
    client.select("#c", option)
    assert value(client, f"{shown}.textContent") == option


# It stays open until it is left, says that it is open for ever, and marks no item as chosen.
LABELS = """<div id=c role=combobox tabindex=0 aria-controls=l>Labels<div id=l role=listbox hidden>
<div>bug</div><div>feature</div></div></div><p id=o></p><input id=i><script>chosen = new Set();
c.onfocus = () => { l.hidden = false; c.ariaExpanded = true };
l.onclick = ({target}) => chosen.delete(target.textContent) || chosen.add(target.textContent);
c.onblur = () => { l.hidden = true; o.textContent = [...chosen].join(", ") }</script>"""
# Its options with a role have no size, and are only the first.
VIRTUAL = """<input id=c role=combobox aria-controls=l readonly><p id=o></p><div id=box hidden>
<div id=l role=listbox style="width:0;height:0;overflow:hidden"><div role=option>bug</div></div>
<div>bug</div><div>feature</div></div><input id=i><script>
c.onclick = () => c.ariaExpanded = !(box.hidden = false);
box.onclick = e => { o.textContent = e.target.textContent; c.ariaExpanded = !(box.hidden = true) }</script>"""


@pytest.mark.parametrize(
    ("page", "shown"), [(LABELS, "bug, feature"), (VIRTUAL, "feature")], ids=["labels", "virtual"]
)
def test_select_works_a_list_whose_roles_mislead(client, site, page, shown):
    client.navigate(site.page(page))
    for option in ("bug", "feature", "feature"):
        client.select("#c", option)
    client.fill("#i", "next")
    assert value(client, "o.textContent") == shown


def test_a_switch_is_read_by_what_it_tells(client, site):
    client.navigate(site.url("switch-aria.html"))
    for checked in (True, True, False):
        client.check("#i", checked)
        assert value(client, "o.textContent") == str(checked).lower()


@pytest.mark.parametrize(
    ("keys", "text", "now"),
    [
        ("{ArrowRight: 1, ArrowLeft: -1, PageUp: 100, PageDown: -100}", "1234", "1234"),
        ("{ArrowRight: -0.5, ArrowLeft: 0.5}", "97.5", "97.5"),
        ("{ArrowUp: 5, ArrowDown: -5}", "115", "115"),
        ("{ArrowRight: 100, ArrowLeft: -100}", "High", "200"),
    ],
)
def test_fill_sets_a_slider(client, site, keys, text, now):
    client.navigate(site.page(f"{SLIDER}<script>KEYS = {keys}</script>"))
    client.fill("#s", text)
    assert value(client, "s.ariaValueNow") == now


def test_a_slider_says_what_it_cannot_take(client, site):
    client.navigate(site.url("aria-slider.html"))
    client.fill("text=Level", "40")
    with fails("BAD_REQUEST", "from 0 to 100"):
        client.fill("#s", "101")
    with fails("ACTION_FAILED") as caught:
        client.fill("#s", "42.2")
    assert caught.value.details["value"] == value(client, "s.ariaValueNow") == "42"


def test_a_form_that_the_browser_refuses_is_said_to_be(client, site):
    client.navigate(site.url("form-refused.html"))
    client.eval("e.oninput = () => e.checkValidity()", discard=True)
    assert "invalid" not in client.fill("#e", "ada") and "invalid" not in client.press("Space")
    client.press("Backspace")
    client.press("x")
    for result in (client.click("#go"), client.press("Enter"), client.type("#e", "m\n")):
        ((name, message),) = [(each["name"], each["message"]) for each in result["invalid"]]
        assert name == "Email" and "@" in message
    assert "Email (value: adaxm; invalid: " in client.snapshot()["text"]
    result = client.fill("#e", "ada@example.com", submit=True)
    assert "invalid" not in result and "green.html" in result["url"]
