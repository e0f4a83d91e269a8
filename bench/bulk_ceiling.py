"""Loads the pages and captures nothing, which no capture can beat. Arguments: TABS LIST."""

import sys
from pathlib import Path

import trio

from capd import AsyncClient
from capd.client.own_daemon import own_daemon


async def main(socket, tabs, urls):
    async def work(number):
        async with AsyncClient(socket, session=f"tab{number}") as tab:
            await tab.open(viewport={"width": 1280, "height": 720}, domains=[], isolated=False)
            for url in urls:
                await tab.navigate(url)

    async with trio.open_nursery() as nursery:
        for number in range(tabs):
            nursery.start_soon(work, number)


if __name__ == "__main__":
    with own_daemon() as socket:
        trio.run(main, socket, int(sys.argv[1]), iter(Path(sys.argv[2]).read_text().split()))
