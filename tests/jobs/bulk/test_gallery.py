"""The gallery, in Chrome and from the disk."""

from msgspec import Raw
from PIL import Image

from capd.jobs.bulk.gallery import Gallery
from capd.jobs.bulk.manifest import Line
from capd.jobs.store import open_store

HOSTILE = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


def test_100_000_rows_are_paged_filtered_and_searched(client, tmp_path):
    Image.new("RGB", (32, 18)).save(tmp_path / "a #1%.png")
    gallery = Gallery(open_store(tmp_path))
    for index in range(100_000):
        fields = {"status": "success", "title": f"title {index}", "files": {"screenshot": "a #1%.png"}}
        if index % 40_000 == 1:
            fields = {"status": "error", "code": "TIMEOUT", "error": HOSTILE, "url": "javascript:ran=1"}
        gallery.add(Line(**{"index": index, "url": "https://example.com/", "meta": Raw(b"{}"), **fields}))
    gallery.finish()

    def rows():
        client.wait(selector="main[aria-busy=false]")
        facts = client.eval("[...document.querySelectorAll('.facts :first-child')].map(e => e.textContent)")
        return [int(fact.removeprefix("row ")) for fact in facts["value"]]

    client.navigate((tmp_path / "index.html").as_uri())
    assert rows() == list(range(60))
    client.wait(expression="document.images[0].naturalWidth === 32")
    client.type("#page", "34", clear=True)
    client.press("Enter")
    assert rows() == list(range(1980, 2040))
    client.click("button[value=error]")
    assert rows() == [1, 40_001, 80_001]
    assert HOSTILE in client.eval("document.querySelector('main').textContent")["value"]
    assert client.eval("[window.ran ?? 0, document.links.length]")["value"] == [0, 0]
    client.click("button[value=success]")
    client.type("#search", "TITLE 9999")
    assert rows() == [9999, *range(99_990, 100_000)]
