"""Elements, Markdown and WARC on devices, in shards, on Dask and in tars."""

import io
import json
import shutil
import tarfile
from pathlib import Path

import pytest
from PIL import Image
from warcio.archiveiterator import ArchiveIterator

import capd
from tests.jobs.bulk.datasets import colour, verified, write_list
from tests.support.errors import fails
from tests.support.pictures import colours

SAMPLE = Path(__file__).parents[2] / "formats/dataset-v1-all-kinds"
LINK = "<h1>Row %d</h1><a href=/next style='display:block;width:90px;height:40px;background:rgb%s'></a>"
DEVICES = ("Desktop", "Pixel 7")


def tar_members(folder):
    with tarfile.open(folder / "webdataset/000000.tar") as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def assert_sample(members, key, row):
    """The box must lie on the row's own colour, and the Markdown and the WARC be that row's too."""
    image, boxes = Image.open(io.BytesIO(members[f"{key}.png"])), json.loads(members[f"{key}.elements.json"])
    assert (boxes["version"], boxes["width"], boxes["height"]) == (1, *image.size)
    [(x, y, width, height)] = [each["box"] for each in boxes["elements"] if each["role"] == "link"]
    assert colours(image.convert("RGB").crop((x + 1, y + 1, x + width - 1, y + height - 1))) == {colour(row)}
    assert members[f"{key}.md"] == b"# Row %d\n" % row
    records = ArchiveIterator(io.BytesIO(members[f"{key}.warc.gz"]))
    assert any(b"<h1>Row %d" % row in record.content_stream().read() for record in records)
    assert json.loads(members[f"{key}.json"])["value"] == f"Row {row}"


@pytest.mark.slow
def test_one_shard_here_and_the_rest_on_dask_make_one_dataset(home, site, out, tmp_path):
    urls = write_list(tmp_path, [site.page(LINK % (row, colour(row))) for row in range(2)])
    job = ["bulk", urls, "-o", out, "--capture", "elements,markdown,warc", "--js", "document.body.innerText"]
    job += [f"--device={device}" for device in DEVICES]
    home.capd(*job, "--shard", "0/2")
    assert "Unfinished: 2 of 4 pages" in (out / "index.html").read_text()
    home.capd(*job, "--scheduler", "local", "--webdataset")
    assert [(line["index"], line["device"]) for line in verified(out)] == [
        (n, d) for n in (0, 1) for d in DEVICES
    ]
    members = tar_members(out)
    assert len(members) == 4 * 5
    for row in (0, 1):
        for device in ("desktop", "pixel-7"):
            assert_sample(members, f"{row:09}-{device}", row)


def test_the_stored_sample_opens_and_is_packed(out):
    shutil.copytree(SAMPLE / "dataset", out)
    options = {"capture": "elements,markdown,warc", "js": "document.body.innerText", "viewport": (160, 160)}
    assert capd.bulk(SAMPLE / "urls.txt", out, webdataset=True, **options)["succeeded"] == 1
    assert_sample(tar_members(out), "000000000", 0)


@pytest.mark.parametrize("kind", ["markdown", "warc"])
def test_a_mask_is_refused_beside_what_it_cannot_cover(site, out, kind):
    with fails("BAD_REQUEST", kind):
        capd.bulk([site.url("/")], out, capture=["elements", kind], mask="p")
