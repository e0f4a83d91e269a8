"""Datasets that are written without a browser, as `capd bulk` would."""

import io
import json

from PIL import Image, ImageDraw


def png(text="", size=(200, 100)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((20, 20), text, "black", font_size=14)
    image.save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


def elements(text):
    run = {"box": [18, 18, 160, 22], "tag": "#text", "parent": None, "text": text, "href": "http://a:4711/"}
    run |= {"selector": "header > a", "style": {"color": "rgb(0, 0, 0)"}}
    return json.dumps({"version": 1, "width": 200, "height": 100, "elements": [run]})


def dataset(folder, pages, origin="http://127.0.0.1:8000", **record):
    """`pages` has for each URL the text that it shows, or a dict with that `text` and fields of its line."""
    folder.mkdir()
    lines = []
    for index, (url, page) in enumerate(pages.items()):
        fields = {"text": page} if isinstance(page, str) else {**page}
        text, stem = fields.pop("text", ""), fields.pop("output", f"screenshot/000/000/{index:09}")
        line = {"index": index, "url": origin * url.startswith("/") + url, "status": "success", "meta": {}}
        line |= {"notes": [], **fields}
        if line["status"] == "success":
            line["files"] = {"screenshot": f"{stem}.png", "elements": f"{stem}.elements.json"}
            (folder / stem).parent.mkdir(parents=True, exist_ok=True)
            (folder / f"{stem}.png").write_bytes(png(text))
            (folder / f"{stem}.elements.json").write_text(elements(text))
        lines.append(json.dumps(line) + "\n")
    (folder / "manifest.jsonl").write_text("".join(lines))
    options = {"capture": ["screenshot", "elements"], "devices": [], **record.pop("options", {})}
    job = {"format": "capd-dataset", "version": 2, "capd": "1.1.0", "options": options}
    (folder / "job.json").write_text(json.dumps(job | {"input": {"rows": len(pages)}} | record))
    return folder


def verdicts(result):
    return {page["key"]: page["verdict"] for page in result["pages"]}


def contents(folder):
    return {file.name: (file.read_bytes(), file.stat().st_ino) for file in folder.iterdir()}
