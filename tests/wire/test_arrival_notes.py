"""Which changes of URL earn `REDIRECTED`."""

import pytest

from capd.wire.arrival_notes import redirected


@pytest.mark.parametrize(
    ("asked_for", "got"),
    [
        ("http://example.com", "https://www.example.com/"),
        ("https://www.example.com/docs/", "https://example.com/docs"),
        ("https://EXAMPLE.com:443/a/../b c?q=x y#top", "https://example.com/b%20c?q=x%20y"),
        ("https://bücher.example/ö", "https://xn--bcher-kva.example/%C3%B6"),
        ("https://straße.example/", "https://xn--strae-oqa.example/"),
        ("https://user:secret@example.com/", "https://example.com/"),
        ("data:text/html,a b", "data:text/html,a%20b"),
    ],
)
def test_another_spelling_is_the_same_page(asked_for, got):
    assert redirected(asked_for, got, got) == []


@pytest.mark.parametrize(
    "got",
    ["https://example.com/", "https://example.org/a", "https://example.com:8/a", "https://example.com/a?b"],
)
def test_another_page_is_named(got):
    [note] = redirected("https://example.com/a", got, got)
    assert (note.code, got in note.text) == ("REDIRECTED", True)


def test_a_router_counts_only_when_it_goes_to_a_login():
    app = "https://example.com/orders"
    assert redirected(app, app, f"{app}/open") == []
    [note] = redirected(app, app, "https://me:secret@example.com/sign-in?next=orders")
    assert [remedy.name for remedy in note.remedies] == ["auth"]
    assert "secret" not in note.text
