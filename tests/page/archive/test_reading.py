"""Each tool's files are read, and damaged ones are refused. No browser."""

import base64
import gzip
import hashlib
import random
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import pytest

from capd.common.archive_files import archive_digest, archive_files
from capd.page.network.archive import by_field
from capd.page.network.archive.index import Archive
from capd.page.network.archive.indexer import Unusable, write_index
from capd.page.network.archive.matching import Asked, fields_of, nearness
from tests.support.errors import fails
from tests.support.hars import entry, write_har

URL = "https://a.test/"


def opened(path):
    files, index = archive_files(str(path)), path.with_name(path.name + ".index")
    with closing(sqlite3.connect(index)) as database:
        write_index(database, [file.path for file in files])
    return Archive(files, index)


def body_of(archive, url, posted=b""):
    found = archive.find(Asked.of("POST" if posted else "GET", url, posted)).entries[0]
    body = b"".join(archive.body(found))
    assert len(body) == found.size
    return body


@pytest.mark.parametrize("dumping", [{}, {"ensure_ascii": False, "indent": 2}])
def test_long_bodies_come_back_whole(tmp_path, dumping):
    dice = random.Random(1)
    text, data = "".join(dice.choices('a"\\\né😀\x01u', k=600_000)), dice.randbytes(700_001)
    binary = {"text": base64.encodebytes(data).decode(), "encoding": "base64"}
    entries = entry(URL + "é", "é"), entry(URL, text, post="text"), entry(URL + "b", content=binary)
    har = write_har(tmp_path / "a.har", *entries, **dumping)
    har.write_bytes(b"\xef\xbb\xbf" + har.read_bytes())
    archive = opened(har)
    assert body_of(archive, URL, b"text") == text.encode()
    assert body_of(archive, URL + "b") == data


def test_playwrights_attachments_beside_the_file_or_in_a_zip(tmp_path):
    name = hashlib.sha1(b"attached").hexdigest() + ".html"
    har = write_har(tmp_path / "har.har", entry(URL, content={"_file": name}))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.write(har, har.name)
        packed.writestr(name, "attached")
    assert body_of(opened(tmp_path / "a.zip"), URL) == b"attached"
    (tmp_path / name).write_text("attached")
    assert body_of(opened(har), URL) == b"attached"


@pytest.mark.parametrize("name", ["private.txt", "../private.txt", "{tmp}/private.txt", "0" * 40 + ".txt"])
def test_an_archive_cannot_name_a_local_file(tmp_path, name):
    for file in ("private.txt", "0" * 40 + ".txt"):
        (tmp_path / file).write_text("private")
    with pytest.raises(Unusable, match=r"entry 1: .*SHA-1"):
        opened(write_har(tmp_path / "a.har", entry(URL, content={"_file": name.format(tmp=tmp_path)})))


def test_a_dataset_follows_no_link(tmp_path):
    (tmp_path / "dataset").mkdir()
    (tmp_path / "dataset/a.har").symlink_to(write_har(tmp_path / "a.har"))
    with fails("BAD_REQUEST", "holds no WARC or HAR"):
        archive_digest(str(tmp_path / "dataset"))


@pytest.fixture
def wget(site, tmp_path):
    def chunked(request):
        packed = gzip.compress(b"packed")
        request.wfile.write(
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n"
        )
        request.wfile.write(b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed))

    site.routes["/chunked"] = chunked
    urls = [site.page(random.Random(1).randbytes(20_000).hex()), site.url("/chunked")]

    def run(*flags):
        command = [
            "wget",
            "-q",
            "--no-proxy",
            "--warc-file=a",
            "--no-warc-keep-log",
            "-O",
            "out",
            *flags,
            *urls,
        ]
        subprocess.run(command, cwd=tmp_path, check=True)
        return next(tmp_path.glob("a.warc*")), urls

    return run


@pytest.mark.parametrize("flags", [[], ["--no-warc-compression"]])
def test_wgets_warc(wget, flags):
    warc, (page, chunked) = wget(*flags)
    archive = opened(warc)
    assert body_of(archive, page).startswith(b"<!doctype html>")
    assert gzip.decompress(body_of(archive, chunked)) == b"packed"


@pytest.mark.parametrize("flags", [[], ["--no-warc-compression"]])
def test_a_warc_that_is_cut_anywhere_in_a_record_is_refused(wget, tmp_path, flags):
    whole = wget(*flags)[0].read_bytes()
    for size in (30, 150, len(whole) // 2, len(whole) - 60):
        (cut := tmp_path / f"{size}.warc").write_bytes(whole[:size])
        with pytest.raises(Unusable, match="is damaged"):
            opened(cut)


def test_a_warc_with_a_flipped_byte_is_refused(wget):
    warc, _ = wget()
    damaged = bytearray(warc.read_bytes())
    damaged[len(damaged) // 2] ^= 0xFF
    warc.write_bytes(damaged)
    with pytest.raises(Unusable, match="corrupt"):
        opened(warc)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("<html>", "neither a HAR nor a WARC"),
        ('{"traceEvents": []}', "no `log.entries`"),
        ('{"log": {"entries": [{"request": {"url": "http', "cut short"),
        ('{"log": {"entries": [{"request": oops' + " " * 50, "broken at byte 33"),
        ('{"log": {"entries": [{"request": {}}]}}', "entry 1: .*`method`"),
        ([entry(URL, content={"text": "?", "encoding": "base64"})], "not the base64"),
        ([entry(URL, content={"size": 5})], "without its bodies"),
    ],
)
def test_a_damaged_har_is_refused_with_the_cause(tmp_path, content, cause):
    har = tmp_path / "a.har"
    har.write_text(content) if isinstance(content, str) else write_har(har, *content)
    with pytest.raises(Unusable, match=cause):
        opened(har)


def test_the_nearest_of_thousands_wins_and_few_are_read(tmp_path, monkeypatch):
    items = (entry(f"{URL}s?id={n}&lang=en&page=1&tok=a{n}", str(n)) for n in range(3_000))
    pings = (entry(f"{URL}ping?id={n}&lang=en", "ok") for n in range(100))
    archive, read = opened(write_har(tmp_path / "a.har", *items, *pings)), []
    monkeypatch.setattr(by_field, "nearness", lambda *given: read.append(given) or nearness(*given))
    assert (body_of(archive, f"{URL}s?id=2999&lang=en&page=1&tok=zz"), len(read)) == (b"2999", 1)
    assert archive.find(Asked.of("GET", f"{URL}s?id=x&lang=en&page=1&tok=zz")).is_a_guess
    assert not archive.find(Asked.of("GET", f"{URL}ping?id=x&lang=en")).is_a_guess
    assert len(read) < 50


def test_the_index_finds_what_is_as_near_as_reading_all_would(tmp_path):
    dice = random.Random(1)

    def url(*values):
        names = dice.sample(["a", "b", "c", "d", "v", "query"], dice.randint(0, 5))
        return f"{URL}s?" + "&".join(f"{name}={dice.choice(values)}" for name in names)

    recorded = [Asked.of("GET", url(*"123456", "[hidden]")) for _ in range(60)]
    archive = opened(write_har(tmp_path / "a.har", *(entry(each.url, "x") for each in recorded)))
    for asked in (Asked.of("GET", url(*"123456789")) for _ in range(300)):
        best = max(nearness(each, asked, fields_of(asked)) for each in recorded)
        found = archive.find(asked)
        score = found and nearness(found.entries[0].asked, asked, fields_of(asked))
        assert score == (best if best >= 0.5 else None), asked
