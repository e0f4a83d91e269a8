"""Pages whose causes of slowness are known, for the tests and for the comparison with DevTools' engine."""

import io
import time

from PIL import Image

BLOCK = "function block(ms) { for (const end = performance.now() + ms; performance.now() < end;); }"
PAINTED = """new Promise(resolve => new PerformanceObserver(resolve)
  .observe({type: "largest-contentful-paint", buffered: true}))"""

# Each thing happens once the one before has, and `#done` appears at the end, however slow the machine is.
_SCRIPTS = {
    "hold.js": f"{BLOCK} block(400)",
    "tracker.js": "",
    "widgets.js": f"""
{PAINTED}.then(() => setTimeout(function grow() {{
  block(150);
  gap.style.height = "100px";
  new PerformanceObserver(() => import("/planted/module.js"))
    .observe({{type: "layout-shift", buffered: true}});
}}));
buy.onclick = function addToCart() {{ block(250); }};""",
    "module.js": """
await (await fetch("/planted/tracker.js")).text();
block(200);
document.body.insertAdjacentHTML("beforeend", "<p id=done>Done");""",
}
_HEAD = '<!doctype html><meta name=viewport content="width=device-width"><link rel=icon href="data:,">'
PAGES = {
    # The image is there early, but a script holds its paint back. The slowest request is of no account.
    "held": f"""{_HEAD}<link rel=preload as=image href=hero.jpg><link rel=stylesheet href=style.css>
<script src=hold.js></script><script async src="tracker.js?seconds=0.9"></script>
<div id=gap></div><img id=hero src=hero.jpg width=600 height=400><p><button id=buy>Buy</button>
<script src=widgets.js></script>""",
    "discovered": f"""{_HEAD}<p>Soon<script>
setTimeout(() => document.body.innerHTML = `<img id=late src=hero.jpg onload="this.id = 'done'">`, 500)
</script>""",
    "background": f"""{_HEAD}<div id=done style="height:400px;background:url(moved.jpg)"></div>""",
    "text": f"""{_HEAD}<link rel=stylesheet href="style.css?seconds=0.4"><h1 id=done>Only words</h1>""",
}


def plant(site):
    """Serve the pages as `/planted/NAME`."""

    def serve(name, body, content_type, seconds=0.0):
        def answer(request):
            time.sleep(float(request.query.get("seconds", seconds)))
            request.reply(body, content_type=content_type)

        site.routes[f"/planted/{name}"] = answer

    Image.effect_noise((600, 400), 60).save(image := io.BytesIO(), "JPEG")
    serve("hero.jpg", image.getvalue(), "image/jpeg", 0.1)
    serve("style.css", "body { margin: 0 }", "text/css", 0.1)
    site.routes["/planted/moved.jpg"] = lambda request: request.reply("", 302, {"Location": "hero.jpg"})
    for name, script in _SCRIPTS.items():
        serve(name, script, "text/javascript")
    for name, page in PAGES.items():
        serve(name, page, "text/html", 0.1)
