"""Logins that live in IndexedDB or in partitioned cookies, and files of logins that are wrong."""

import json
import os

import pytest

from tests.support.errors import fails
from tests.support.pictures import GREEN, colours, picture

OPENED = """new Promise(resolve => {
    const opening = indexedDB.open("app", 3);
    opening.onupgradeneeded = () =>
        opening.result.createObjectStore("users", {keyPath: "id"}).createIndex("by", "name");
    opening.onsuccess = () => resolve(opening.result.transaction("users", "readwrite").objectStore("users"));
})"""


def cookie(name, **fields):
    return {"name": name, "value": "1", "domain": "127.0.0.1", **fields}


def test_a_login_in_indexeddb_is_kept(daemon, client, site, tmp_path):
    url = site.url("login-in-indexeddb.html")
    client.navigate(url)
    client.wait(selector="#ready")
    client.click("#login")
    client.wait(selector=".in")
    client.eval(f"""{OPENED}.then(users => new Promise(done => {{
        users.put({{id: 1, name: "ada", since: new Date(5),
            salt: new Uint8Array([255]), roles: [null, NaN]}});
        users.put({{id: 2, photo: new Blob()}}).transaction.oncomplete = () => done() }}))""")
    assert client.auth_save(tmp_path / "auth.json")["unsaved"] == 1
    with daemon.client(session="signed-in") as other:
        other.open(auth=tmp_path / "auth.json", ephemeral=True, hide=["button"])
        other.navigate(url)
        other.wait(selector="#ready", state="attached")
        assert colours(picture(other.screenshot())) == {GREEN}
        found = other.eval(f"""{OPENED}.then(users => new Promise(done =>
            users.index("by").get("ada").onsuccess =
            ({{target: {{result: user}}}}) =>
                done([user.since.getTime(), user.salt[0], user.roles.map(String)])))""")
    assert found["value"] == [5, 255, ["null", "NaN"]]


def test_indexeddb_as_playwright_1_66_writes_it(client, site, tmp_path):
    user = ["o", "since", {"d": "1970-01-01T00:00:00.005Z"}, "roles", ["a", "x"], "same", {"ref": 2}]
    record = {"key": 1, "valueEncoded": [*user, "seen", ["m", "a", ["s", 7]]]}
    store = {"name": "users", "autoIncrement": False, "records": [record], "indexes": []}
    stored = {"localStorage": [], "indexedDB": [{"name": "tagged", "version": 1, "stores": [store]}]}
    state = {"cookies": [], "origins": [{"origin": site.url("").rstrip("/"), **stored}]}
    (tmp_path / "auth.json").write_text(json.dumps(state))
    client.open(auth=tmp_path / "auth.json")
    client.navigate(site.url("solid.html"))
    found = client.eval("""new Promise(done => indexedDB.open("tagged").onsuccess = ({target}) =>
        target.result.transaction("users").objectStore("users").get(1).onsuccess = ({target: {result: u}}) =>
            done([u.since.getTime(), u.roles, u.same === u.roles, [...u.seen.get("a")]]))""")
    assert found["value"] == [5, ["x"], True, [7]]


def test_a_partitioned_cookie_stays_partitioned(client, tmp_path):
    partition = {"partitionKey": "https://example.com", "_crHasCrossSiteAncestor": True}
    given = cookie("chip", domain="widget.example", secure=True, sameSite="None", **partition)
    (tmp_path / "in.json").write_text(json.dumps({"cookies": [given]}))
    client.open(auth=tmp_path / "in.json")
    client.auth_save(tmp_path / "out.json")
    (saved,) = json.loads((tmp_path / "out.json").read_text())["cookies"]
    assert saved.items() >= given.items()


def test_a_bad_cookie_is_named_and_no_other_is_set(client, site, tmp_path):
    client.navigate(site.url("solid.html"))
    (tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie("good"), cookie("bad;name")]}))
    with fails("BAD_REQUEST", "'bad;name' of 127.0.0.1"):
        client.open(auth=tmp_path / "auth.json")
    assert client.eval("document.cookie") == {"value": ""}


def test_a_fifo_is_refused_and_not_waited_for(client, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with fails("BAD_REQUEST", "not a regular file"):
        client.open(auth=tmp_path / "pipe")


def test_a_login_in_session_storage_is_kept_and_a_logout_holds(daemon, client, site, tmp_path):
    page, auth = site.url("login-in-session-storage.html"), tmp_path / "auth.json"
    daemon.capd("auth", page, "--steps", "-", "-o", auth, input='[{"kind": "click", "selector": "#b"}]')
    client.open(auth=auth)
    client.navigate(site.page("another origin", host="localhost"))
    assert client.eval("sessionStorage.length")["value"] == 0
    client.navigate(page)
    assert client.eval("document.body.style.background")["value"] == "rgb(0, 255, 0)"
    client.eval("sessionStorage.clear()")
    client.reload()
    assert client.eval("sessionStorage.length")["value"] == 0


@pytest.mark.parametrize("refusal", ["form", "status", "script"])
def test_a_wrong_password_is_an_error_and_leaves_no_file(daemon, site, tmp_path, refusal):
    by_script = 'onsubmit="if (word.value == `right`) localStorage.token = 1; return false"'
    form = f"<form action=/enter {by_script * (refusal == 'script')}><input id=word name=w type=password>"

    def enter(request):
        if request.query["w"] == "right":
            request.reply("Welcome", headers={"Set-Cookie": "user=ann"})
        else:
            body, status = (form, 200) if refusal == "form" else ("No", 403)
            request.reply(body, status, headers={"Set-Cookie": "tries=1"})

    site.routes["/enter"] = enter
    page, auth = site.page(form, headers={"Set-Cookie": "csrf=1"}), tmp_path / "auth.json"

    def log_in(password, **expected):
        steps = [{"kind": "fill", "selector": "#word", "text": password}, {"kind": "press", "key": "Enter"}]
        return daemon.capd("auth", page, "--steps", "-", "-o", auth, input=json.dumps(steps), **expected)

    assert "the login failed" in log_in("wrong", expect=1).stderr and not auth.exists()
    log_in("right")
    assert auth.exists()
