"""Playwright's async API, with tabs that are used again."""

import argparse
import asyncio
import json
from pathlib import Path

from playwright.async_api import async_playwright


async def main(chrome, tabs, urls, out, elements, wait, flag):
    pages = enumerate(Path(urls).read_text().split())

    async def work():
        page = await context.new_page()
        session = elements and await context.new_cdp_session(page)
        for index, url in pages:
            await page.goto(url)
            await asyncio.sleep(wait or 0)
            await page.screenshot(
                path=f"{out}/{index:09}.png", animations="allow" if wait is None else "disabled"
            )
            if session:
                trees = await asyncio.gather(
                    session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []}),
                    session.send("Accessibility.getFullAXTree"),
                )
                Path(f"{out}/{index}.json").write_text(json.dumps(trees))

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chrome, args=flag)
        context = await browser.new_context(viewport={"width": 1280, "height": 720})
        await asyncio.gather(*(work() for _ in range(int(tabs))))
        await browser.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("chrome", "tabs", "urls", "out"):
        parser.add_argument(name)
    parser.add_argument("elements", nargs="?", help="Also save a DOM snapshot and the accessibility tree.")
    parser.add_argument("--wait", type=float, help="Wait this many seconds after load, and end animations.")
    parser.add_argument("--flag", action="append", help="One of Chrome's.")
    asyncio.run(main(**vars(parser.parse_args())))
