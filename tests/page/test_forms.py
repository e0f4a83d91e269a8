"""`fill`, `select`, `check` and `upload`: each gives exactly what was asked, or fails with the reason."""

import os
import re

import pytest

from tests.support.errors import fails

CODE = "def f(a):\n\tif a:\n        return ['é', (1,\n\n  2)]\nf(1)\n"

# It takes input as editors do: it draws its own lines, only the first two, and indents after Enter.
CODE_EDITOR = r"""<div class=cm-editor><pre class=cm-content contenteditable></pre></div><script>
const area = document.querySelector(".cm-content");
doc = "old\nold\nold"; let all = false;
const insert = text => {
  doc = (all ? "" : doc) + text; all = false;
  area.textContent = doc.split("\n", 2).join("\n");
};
area.onkeydown = e => { all = e.ctrlKey && e.key == "a" || all && e.key != "ArrowRight"; };
area.addEventListener("beforeinput", e => {
  e.preventDefault();
  insert(e.inputType.startsWith("delete") ? "" : e.data?.replaceAll("\n", "\n  ") ?? "\n  ");
});
area.onpaste = e => { e.preventDefault(); insert(e.clipboardData.getData("text/plain")); };
area.oncopy = e => { e.preventDefault(); e.clipboardData.setData("text/plain", doc); };
insert("");
</script>"""

# It draws its first three matches, a moment late, at the end of the page.
COMBOBOX = """<div><span id=shown></span><input id=city role=combobox aria-expanded=false></div><p>Rome</p>
<ul id=list role=listbox></ul><script>
const draw = () => setTimeout(() => {
  city.ariaExpanded = true;
  list.innerHTML = ["Oslo", "Paris, Texas", "Paris", "Riga", "Rome"].filter(name => name.includes(city.value))
    .slice(0, 3).map(name => `<li role=option>${name}`).join("");
}, 50);
const shut = () => { city.ariaExpanded = false; list.innerHTML = city.value = ""; };
city.onclick = city.oninput = draw;
city.onkeydown = e => e.key == "Escape" && shut();
list.onclick = e => { if (!window.broken) shown.textContent = e.target.textContent; shut(); };
</script>"""


def value(client, expression):
    return client.eval(expression)["value"]


def test_fill_replaces_a_value_with_real_input(client, site):
    client.navigate(
        site.page("""<label>Name <input id=a value=old></label><input id=n type=number value=5>
            <div id=wrap><textarea id=t>old</textarea></div><div id=rich contenteditable><p>old<p>text</div>
            <script>a.oninput = e => trusted = e.isTrusted</script>""")
    )
    assert client.fill("text=Name", " é 🎉 ")["notes"] == []
    client.fill("#n", "")
    client.fill("#wrap", "one\r\n  two")
    client.fill("#rich", "one\n\n  two")
    assert value(client, "[a.value, trusted, n.value, t.value]") == [" é 🎉 ", True, "", "one\n  two"]
    assert value(client, "[...rich.children].map(p => p.textContent.trim())") == ["one", "", "two"]


@pytest.mark.parametrize("verb", ["fill", "type"])
def test_dates_times_and_ranges_take_their_exact_value(client, site, verb):
    client.navigate(site.url("date-input.html"))
    client.eval("changes = 0; addEventListener('change', () => changes++)")
    for selector, text in (("#d", "2026-03-14"), ("#t", "14:30"), ("#r", "75")):
        getattr(client, verb)(selector, text)
    for selector, text, form in (("#d", "2026-02-30", "2026-03-14"), ("#r", "101", "from 0 to 100")):
        with fails("BAD_REQUEST", form):
            getattr(client, verb)(selector, text)
    assert value(client, "[d.value, t.value, r.value, changes >= 3]") == ["2026-03-14", "14:30", "75", True]


def test_a_date_can_still_be_typed_as_it_is_shown(client, site):
    client.navigate(site.url("date-input.html"))
    client.type("#d", "03142026")
    client.type("#t", "0230P")
    assert value(client, "[d.value, t.value]") == ["2026-03-14", "14:30"]


@pytest.mark.parametrize(
    ("html", "text", "code", "reason"),
    [
        ("<input value=1 maxlength=3>", "long", "BAD_REQUEST", "at most 3"),
        ("<input value=1 type=number>", "one", "BAD_REQUEST", "a number"),
        ("<input value=1>", "two\nlines", "BAD_REQUEST", "one line"),
        ("<input value=1 type=checkbox>", "x", "BAD_REQUEST", "use `check`"),
        ("<input value=1 readonly>", "x", "TIMEOUT", "read-only"),
        ("<input value=1 inert>", "x", "TIMEOUT", "cannot take the focus"),
        ("<input value=1 oninput='value = 1'>", "x", "ACTION_FAILED", "the page changed"),
    ],
)
def test_a_fill_that_cannot_be_exact_says_why(client, site, html, text, code, reason):
    client.navigate(site.page(html))
    with fails(code, reason):
        client.fill("input", text, timeout_ms=700 if code == "TIMEOUT" else 30_000)
    assert value(client, "document.querySelector('input').value") == "1"


def test_an_altered_value_is_reported_unless_it_is_a_password(client, site):
    shouting = "oninput='value = value.toUpperCase()'"
    client.navigate(site.page(f"<input id=a {shouting}><input id=b type=password {shouting}>"))
    for selector, reported in (("#a", "SECRET"), ("#b", None)):
        with fails("ACTION_FAILED") as caught:
            client.fill(selector, "secret")
        assert caught.value.details.get("value") == reported and "secret" not in str(caught.value).lower()
    client.type("#a", "keys", clear=True)
    assert value(client, "a.value") == "KEYS"


@pytest.mark.parametrize(
    ("page", "selector", "content"), [("editor.html", "#t", "t.value"), (CODE_EDITOR, ".cm-editor", "doc")]
)
def test_an_editor_is_filled_exactly_and_typing_that_it_indents_is_an_error(
    client, site, page, selector, content
):
    client.navigate(site.page(page) if "<" in page else site.url(page))
    for text in (CODE, ""):
        client.fill(selector, text)
        assert value(client, content) == text
    with fails("ACTION_FAILED", "`fill`"):
        client.type(selector, "if a:\n  b\nc")


def test_typing_lines_that_a_chat_sends_is_no_error(client, site):
    send = "if (event.key == 'Enter') { event.preventDefault(); sent.push(value); value = '' }"
    client.navigate(site.page(f'<textarea onkeydown="{send}"></textarea><script>sent = []</script>'))
    client.type("textarea", "one\ntwo\n")
    assert value(client, "sent") == ["one", "two"]


@pytest.mark.parametrize("verb", ["select", "type"])
def test_exactly_the_named_option_is_chosen(client, site, verb):
    client.navigate(site.url("select.html"))
    for selector, label in (("s", "Nigeria"), ("s", "Niger"), ("s", "Österreich"), ("n", "11"), ("n", "1")):
        getattr(client, verb)(f"#{selector}", label)
        assert value(client, f"{selector}.value") == label
    with fails("NOT_FOUND", "it has 'Choose', 'Niger', 'Nigeria'"):
        getattr(client, verb)("#s", "United", timeout_ms=1_000)
    assert value(client, "s.value") == "Österreich"


def test_typing_with_no_selector_goes_to_the_focus_and_is_checked_there_too(client, site):
    client.navigate(site.url("select.html"))
    client.eval("keys = ''; onkeydown = e => keys += e.key")
    client.type(None, "jk")
    client.eval("n.focus()")
    client.type(None, "11")
    assert value(client, "[keys, n.value]") == ["jk", "11"]


def test_select_takes_values_and_lists_and_notices_a_refusal(client, site):
    options = "<option value=2>1<option value=x>2<option value=y>Why<option disabled>No"
    client.navigate(
        site.page(f"""<select id=many multiple>{options}</select><select id=one>{options}</select>
            <select id=fixed onchange="selectedIndex = 0">{options}</select>
            <form action=solid.html><select name=go onchange="form.submit()">{options}</select></form>""")
    )
    client.select("#many", ["2", "y"])  # a label comes before a value
    assert value(client, "[...many.selectedOptions].map(option => option.value)") == ["x", "y"]
    for selector, option, code, reason in (
        ("#one", ["1", "2"], "BAD_REQUEST", "exactly one"),
        ("#one", "No", "BAD_REQUEST", "disabled"),
        ("#fixed", "Why", "ACTION_FAILED", r"to \['1'\]"),
    ):
        with fails(code, reason):
            client.select(selector, option)
    client.select("[name=go]", "Why")
    assert value(client, "location.search") == "?go=y"


@pytest.mark.slow
def test_select_works_a_list_that_a_script_draws(client, site):
    client.navigate(site.page(COMBOBOX))
    for city in ("Paris", "Rome"):
        client.select("#city", city)
        assert value(client, "shown.textContent") == city
    with fails("NOT_FOUND", "it has 'Oslo'"):
        client.select("#city", "Lima")
    client.eval("broken = true")
    with fails("ACTION_FAILED", "does not show 'Oslo'"):
        client.select("#city", "Oslo")


def test_every_box_that_the_snapshot_offers_can_be_ticked(client, site):
    client.navigate(site.url("restyled-checkbox.html"))
    boxes = re.findall(r"(\[capd=\w+\]) checkbox", client.snapshot()["text"])
    ticked = "[a, b, c, d, e].map(box => box.checked)"
    for box in boxes * 2:
        client.check(box)
    assert value(client, ticked) == [True] * 5
    client.check("#d", False)
    client.check("text=Clipped", False)
    client.click("#e")
    assert value(client, ticked) == [False, True, True, False, False]


def test_check_avoids_a_labels_link_and_reads_its_box_back(client, site):
    client.navigate(
        site.page("""<input id=terms type=checkbox hidden>
            <label for=terms>I <a href=solid.html>accept all</a>.</label>
            <input id=stuck type=checkbox onclick="return false"><input id=radio type=radio checked>
            <input id=mixed type=checkbox><script>mixed.indeterminate = true</script>
            <b role=switch aria-checked=false onclick="setTimeout(() => ariaChecked = true, 50)">Dark</b>""")
    )
    client.check("#terms")
    client.check("text=Dark")
    client.check("#mixed", False)
    states = "[terms.checked, document.querySelector('b').ariaChecked, mixed.checked, mixed.indeterminate]"
    assert value(client, states) == [True, "true", False, False]
    with fails("ACTION_FAILED", "did not change"):
        client.check("#stuck")
    with fails("BAD_REQUEST", "another of its radio buttons"):
        client.check("#radio", False)


def test_upload_fills_an_input_or_the_chooser_that_a_button_opens(each_client, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a é.txt", "b.txt"):
        (tmp_path / name).write_text(f"in {name}")
    each_client.navigate(
        site.page("""<input id=plain type=file multiple hidden><button>Attach</button><script>
            const take = input => {
              got = Promise.all([...input.files].map(file => file.text())); input.value = "" };
            plain.onchange = () => take(plain);
            document.querySelector("button").onclick = () => Object.assign(
              document.createElement("input"), {type: "file", onchange: e => take(e.target)}).click();
            </script>""")
    )
    each_client.upload("#plain", ["a é.txt", tmp_path / "b.txt"])
    assert value(each_client, "got") == ["in a é.txt", "in b.txt"]
    each_client.upload("text=Attach", "b.txt")
    assert value(each_client, "got") == ["in b.txt"]


def test_upload_takes_only_readable_files_that_the_input_can_hold(client, site, tmp_path):
    client.navigate(site.url("file-input.html"))
    os.mkfifo(tmp_path / "pipe")
    for files, reason in (
        ([tmp_path / "absent"], "No such file"),
        ([tmp_path], "not a regular file"),
        ([tmp_path / "pipe"], "not a regular file"),
        ([__file__, __file__], "takes one file"),
    ):
        with fails("BAD_REQUEST", reason):
            client.upload("#f", files)
    with fails("BAD_REQUEST", "use `upload`"):
        client.type("#f", __file__)
    with fails("ACTION_FAILED", "opened no"):
        client.upload("title, html", [__file__], timeout_ms=2_000)
    assert value(client, "f.files.length") == 0


def test_forms_work_in_a_closed_shadow_root_in_another_sites_frame(each_client, site):
    form = site.page(
        """<p></p><script>const root = document.querySelector("p").attachShadow({mode: "closed"});
        root.innerHTML = `<input id=a><select><option>1<option>2</select><input id=b type=checkbox>
          <input id=f type=file hidden><button onclick="this.previousElementSibling.click()">Pick</button>`;
        const [a, s, b, f] = root.children;
        f.onchange = () => parent.postMessage([a.value, s.value, b.checked, f.files[0].name], "*")
        </script>""",
        host="localhost",
    )
    each_client.navigate(
        site.page(f"<iframe src={form}></iframe><script>onmessage = e => got = e.data</script>")
    )
    each_client.fill("#a", "far")
    each_client.select("select", "2")
    each_client.check("#b")
    each_client.upload("text=Pick", [__file__])
    assert each_client.wait(expression="got")["value"] == ["far", "2", True, "test_forms.py"]
