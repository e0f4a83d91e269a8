"""Playwright's async API, with tabs that are used again. Arguments: CHROME TABS LIST OUT [elements].

With `elements` it also saves a DOM snapshot and the accessibility tree, the usual source of boxes and roles.
"""

import asyncio
import json
import sys
from pathlib import Path

from playwright.async_api import async_playwright


async def main(chrome, tabs, urls, out, elements=False):
    pages = enumerate(Path(urls).read_text().split())

    async def work():
        page = await context.new_page()
        session = elements and await context.new_cdp_session(page)
        for index, url in pages:
            await page.goto(url)
            await page.screenshot(path=f"{out}/{index}.png")
            if session:
                trees = await asyncio.gather(
                    session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []}),
                    session.send("Accessibility.getFullAXTree"),
                )
                Path(f"{out}/{index}.json").write_text(json.dumps(trees))

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chrome)
        context = await browser.new_context(viewport={"width": 1280, "height": 720})
        await asyncio.gather(*(work() for _ in range(int(tabs))))
        await browser.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
