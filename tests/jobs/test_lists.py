"""Lists of URLs, as people really save them."""

import gzip
import json
import tracemalloc

import pytest

from capd import CapdError
from capd.jobs.lists import open_list

A, B = "https://a.example/x", "https://b.example/y?q=1"
SITEMAP = f"""<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:images">
  <url><image:image><image:loc>{A}.png</image:loc></image:image><loc>
    {A}
  </loc></url>
  <url><loc><![CDATA[{B}]]></loc></url>
</urlset>"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="list", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_list(path, **options) as rows:
            return list(rows)

    return read


def shown(rows):
    assert [row.index for row in rows] == list(range(len(rows)))
    return [None if row.problem else (row.url, json.loads(bytes(row.meta))) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}",
        f"\ufeff{A}\r\n\r\n{B}\r\n",
        f"{A}\r{B}\r",
        f"\ufeff{A}\n\ufeff{B}\n",
        f"# my list, from May\n#old.example\n  {A}\t\n\n{B}  # the second\n",
        "#\n" * 500 + f"{A}\n{B}\n",
        "HTTPS://a.example/x\nb.example/y?q=1\n",
        f"<{A}>\n<b.example/y?q=1>\n",
        f"\u200b{A}\u200b\n\u202a<{B.replace('/y', chr(0x200B) + '/y')}>\u202c\n",
        json.dumps([f"<{A}>", f"{B}\u200d"]),
        f"URL\n{A}\n{B}\n",
        f'Pages, May\n\n"Website"\n"{A}"\n"{B}"\n',
        f"```\n{A}\n{B}\n```\n",
        f"url,\n{A},\n,\n{B},\n",
        f'{{"url": "{A}"}}\n\n{{"URL": " {B}"}}\n',
        f"# from, {A}\n{A}\n{B}\n",
        json.dumps([A, B]),
        f"// exported in May\n{json.dumps([A, B])}",
        f'\ufeff```json\r\n[\r\n  {{"url": "{A}"}},\r\n  "{B}",\r\n]\r\n```\r\n',
        f'["{A}"]\n[]\n["{B}"]\n',
        SITEMAP,
        f"\ufeff\n\n{SITEMAP}",
        gzip.compress(SITEMAP.encode(), mtime=0),
        gzip.compress(f"url\n{A}\n{B}\n".encode(), mtime=0),
        f"<s:urlset><s:url><s:loc>{A}</s:loc></s:url><s:url><s:loc>{B}</s:loc></s:url></s:urlset>",
        f"<rss><channel><link>{B}</link><item><link>{A}</link></item><item><link>{B}</link></item></channel></rss>",
        f'<feed><entry><link rel="edit" href="{B}"/><link href="{A}"/></entry>'
        f'<entry><link href="{B}"/></entry></feed>',
    ],
)
def test_one_column(read, content):
    assert shown(read(content)) == [(A, {}), (B, {})]


def test_a_host_in_brackets_is_no_feed_and_a_joiner_in_a_word_stays(read):
    urls = ["https://feed.example", "https://a.example/می\u200cروم"]
    assert [row.url for row in read(f"<feed.example>\n{urls[1]}")] == urls


@pytest.mark.parametrize(
    "content",
    [
        f'url,label\n{A},"one, two"\n{B},3\n',
        f"label; Url \r\none, two;{A}\r\n;\r\n3;{B}\r\n",
        f"URL\tlabel\n{A}\tone, two\n{B}\t3\n",
        f'Our pages,\nExported,Monday\n,\nurl,label\n{A}, "one, two"\n# a note\n{B},3\n',
        f"sep=;\nlink;label\n{A};one, two\n{B};3\n",
        f'{{"page": "{A}", "label": "one, two"}}\n{{"label": "3", "page": "{B}"}}\n',
        json.dumps([{"page": A, "label": "one, two"}, {"page": B, "label": "3"}], indent=2),
        f'# from,{B}\nlabel,url\n"one, two",{A}\n# a note, "open\n3,{B}\n# shut"\n',
        f'url,label\n# {B},dropped\n{A},"one, two"\n# see,{A}\n{B},3\n',
    ],
)
def test_other_columns_ride_along(read, content):
    assert shown(read(content)) == [(A, {"label": "one, two"}), (B, {"label": "3"})]


@pytest.mark.parametrize("title", ["", "Top sites\n\n", "Top sites,\n,\n", "sep=,\n"])
def test_a_top_sites_list_has_no_header(read, title):
    assert shown(read(f"{title}1,example.com\n2,not a site\n3,bücher.example\n")) == [
        ("https://example.com", {"column1": "1"}),
        None,
        ("https://bücher.example", {"column1": "3"}),
    ]


def test_commas_in_a_text_list_belong_to_the_url(read):
    urls = ["https://maps.example/@1.5,2.5;z", "https://maps.example/@3,4;z"]
    assert [row.url for row in read("\n".join(urls))] == urls
    assert [row.url for row in read("\n".join(["url", *urls]), "list.csv")] == urls
    assert shown(read(f"{A},cat\n{A},dog\n", "list.csv"))[1] == (A, {"column2": "dog"})


def test_a_cell_may_start_with_a_hash_or_span_lines(read):
    rows = read(f'#,url,note\n#1,{A},"two\n# lines"\n#later\n')
    assert shown(rows) == [(A, {"#": "#1", "note": "two\n# lines"})]


@pytest.mark.parametrize(
    "label", ["# 1 seller", "#", "```", "a\n```\ncode\n```\nb", "x" * 1_000_000], ids=len
)
@pytest.mark.parametrize("header", ["column1,link\n", ""])
@pytest.mark.parametrize("other", ["plain", "# 2 seller"])
def test_any_label_makes_a_row(read, label, header, other):
    cell = f'"{label}"' if "\n" in label else label
    rows = read(f"{header}{cell},{A}\n{other},{B}\n{cell},{A}\n")
    assert shown(rows) == [(A, {"column1": label}), (B, {"column1": other}), (A, {"column1": label})]


def test_a_sitemap_s_details_ride_along(read):
    entries = f"<url><loc>{A}?a&amp;b</loc><lastmod>2026-01-02</lastmod></url><url/>"
    assert shown(read(f"<urlset>{entries}</urlset>")) == [(f"{A}?a&b", {"lastmod": "2026-01-02"}), None]


@pytest.mark.parametrize(
    ("start", "item", "end"), [("[", '"%s",', "]"), ("<urlset>", "<url><loc>%s</loc></url>", "</urlset>")]
)
def test_a_list_on_one_long_line_is_streamed(tmp_path, start, item, end):
    url = A + "x" * 4000
    (tmp_path / "list").write_text(start + item % url * 8000 + end)
    tracemalloc.start()
    with open_list(tmp_path / "list") as rows:
        count = sum(row.url == url for row in rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 8000
    assert peak < 16 << 20


@pytest.mark.parametrize("content", [f"from,to\n{A},{B}\n", "from,to\nhere,there\n"])
def test_doubt_lists_the_columns(read, content):
    with pytest.raises(CapdError, match=r"'from', 'to' with --url-column"):
        read(content)


@pytest.mark.parametrize("column", ["to", " TO", "2"])
def test_url_column_settles_doubt(read, column):
    assert shown(read(f"from,to\n{A},{B}\n", url_column=column)) == [(B, {"from": A})]


def test_output_is_neither_meta_nor_the_url(read):
    [row] = read("site,Output\nexample.com,home.png\n")
    assert (row.url, row.output, bytes(row.meta)) == ("https://example.com", "home.png", b"{}")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b"just some words", "not a URL"),
        (b"hello", "not a URL"),
        (b"bad url", "not a URL"),
        (b"one, two", "not a URL"),
        (b"http://", "not a URL"),
        (b"me@example.com", "not a URL"),
        (b"http://a.example:99999/", "no port"),
        (b"javascript:alert(1)", "not javascript:"),
        (b"chrome://version", "not chrome:"),
        (b"view-source:file:///etc/hostname", "not view-source:"),
        (b"FILE:///etc/hostname", "--allow-files"),
        (b"/etc/hostname", "--allow-files"),
        (b"https://caf\xe9.example", "not UTF-8"),
        pytest.param(b"https://a.example/" + b"x" * 3_000_000, "longer than the limit", id="long"),
    ],
)
def test_a_bad_line_costs_its_own_row(read, line, problem):
    rows = read(b"\n".join([line, A.encode(), line, B.encode()]))
    assert shown(rows) == [None, (A, {}), None, (B, {})]
    assert problem in rows[0].problem


@pytest.mark.parametrize(
    "bad", [f'{A},"never closed', f"{A},too,many", ",no url", f"{A},{'x' * 2_000_000}"], ids=len
)
def test_a_bad_csv_row_costs_itself(read, bad):
    rows = read(f'url,label\n{bad}\n{A},x\n{B},"y"\n{bad}\n{A},z\n')
    assert shown(rows) == [None, (A, {"label": "x"}), (B, {"label": "y"}), None, (A, {"label": "z"})]


def test_a_bad_json_line_costs_itself(read):
    rows = read(f'{{"url": \n{{"url": "{A}", "n": [1, NaN]}}\n{{"n": 2}}\n7\n"{B}"\n')
    assert shown(rows) == [None, (A, {"n": [1, None]}), None, None, (B, {})]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (A.encode("utf-16"), "UTF-8"),
        (f'[\n"{A}"\n"{B}"]', "line 3: expected ','"),
        (f'["{A}"', "it has no end"),
        (f'["{A}", {"[" * 100_000}', "JSON array is broken"),
        (f'["{"x" * 4_000_000}"]', "longer than the limit"),
        (SITEMAP[:-20], "XML is broken.*line 6"),
        (gzip.compress(SITEMAP.encode(), mtime=0)[:-20], "gzip is damaged"),
        ("<!doctype html><html>", "no sitemap"),
        ('<!DOCTYPE urlset [<!ENTITY a "aa">]><urlset/>', "entities"),
        (f"<sitemapindex><sitemap><loc>{A}</loc></sitemap></sitemapindex>", "capd urls FILE"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_a_broken_or_other_format_is_refused_with_advice(read, content, advice):
    with pytest.raises(CapdError, match=advice):
        read(content)


def test_hosts_and_files_from_an_iterable():
    urls = ["HTTP://u:p@A.example:80/", {"url": "localhost:8000"}, "[::1]:9/", "/srv/a b.html"]
    with open_list(iter(urls), allow_files=True) as rows:
        assert [(row.url, row.host) for row in rows] == [
            ("http://u:p@A.example:80/", "a.example"),
            ("http://localhost:8000", "localhost:8000"),
            ("http://[::1]:9/", "[::1]:9"),
            ("file:///srv/a%20b.html", ""),
        ]
