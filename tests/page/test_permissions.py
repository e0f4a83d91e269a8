"""A position, permissions and the clipboard."""

import pytest

from tests.support.errors import fails

STATE = "navigator.permissions.query({{name: '{}'}}).then(status => status.state)"


def value(client, expression):
    return client.eval(expression)["value"]


def test_a_position_is_given_and_can_change(each_client, site):
    for latitude in (48.86, 0):
        each_client.open(geolocation={"latitude": latitude, "longitude": 2.35})
        each_client.navigate(site.url("geolocation.html"))
        each_client.wait(expression=f"out.textContent == '{latitude}'", timeout_ms=5_000)
    with fails("BAD_REQUEST", "latitude"):
        each_client.open(geolocation={"latitude": 91, "longitude": 0})


@pytest.mark.every_case
def test_a_page_may_copy_and_with_leave_also_paste(each_client, site):
    each_client.navigate(site.url("copy-button.html"))
    each_client.click("#b")
    each_client.wait(selector="text=Copied", timeout_ms=5_000)
    assert value(each_client, STATE.format("clipboard-read")) != "granted"
    each_client.open(permissions=["clipboard-read"])
    assert value(each_client, "navigator.clipboard.readText()") == "tea-42"
    each_client.open(permissions=[])
    assert value(each_client, STATE.format("clipboard-read")) != "granted"


def test_every_permission_that_is_offered_is_granted(client, site):
    with fails("BAD_REQUEST", "'gps' is no permission") as caught:
        client.open(permissions=["gps"])
    names = str(caught.value).partition("there are ")[2].partition(" - ")[0].split(", ")
    client.open(permissions=names)
    client.navigate(site.url("solid.html"))
    assert {name: value(client, STATE.format(name)) for name in names} == dict.fromkeys(names, "granted")


def test_a_permission_in_the_profile_ends_with_its_session(daemon, client, site):
    client.open(isolated=False)
    client.navigate(site.url("solid.html"))
    with daemon.client(session=f"{client.session}-other") as other:
        other.open(isolated=False, permissions=["camera"])
        assert value(client, STATE.format("camera")) == "granted"
        other.session_close()
    client.wait(expression=f"await {STATE.format('camera')} != 'granted'", timeout_ms=5_000)


def test_the_commands_take_a_position(daemon, site, tmp_path):
    page, picture = site.url("geolocation.html"), tmp_path / "shot.png"
    flags = ("--geolocation", "-33.9,18.4", "--permission", "notifications", "--wait-for", "text=-33.9")
    daemon.capd("shot", page, "-o", picture, *flags)
    assert picture.exists()
