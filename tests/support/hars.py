"""HAR files that are written on the spot."""

import json

RECORDED_AT = "2021-03-04T05:06:07.000Z"


def entry(url, text="", status=200, headers=None, kind="text/html", post=None, content=None, **response):
    request = {"method": "POST" if post else "GET", "url": url} | (
        {"postData": {"text": post}} if post else {}
    )
    pairs = [{"name": name, "value": value} for name, value in (headers or {}).items()]
    content = content or {"mimeType": kind, "size": len(text), "text": text}
    answer = {"status": status, "headers": pairs, "content": content, **response}
    return {"startedDateTime": RECORDED_AT, "request": request, "response": answer}


def write_har(path, *entries, **dumping):
    path.write_text(json.dumps({"log": {"version": "1.2", "entries": entries}}, **dumping), "utf-8")
    return path
