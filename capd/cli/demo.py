"""`capd demo`."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import click

from ..client.blocking import Client
from ..client.own_daemon import own_daemon
from ..wire import Json
from .common import example

_AWAY_SECONDS = 1.5
_SUMMARIES: dict[str, Callable[[Json], str]] = {
    "Network.responseReceived": lambda params: "{status} {url}".format(**params["response"]),
    "Runtime.consoleAPICalled": lambda params: params["args"][0]["value"],
}


@click.command(epilog=example("capd demo -o demo"))
@click.option(
    "-o", "--output", type=click.Path(file_okay=False, path_type=Path), default="capd-demo", show_default=True
)
def demo(output: Path) -> None:
    """Take a screenshot, a video and a trace, leave, and come back for its events and a rewind."""
    with _demo_site() as url, own_daemon() as socket:
        with Client(socket, session="demo", start=False) as client:
            files = _capture(client, url, output)
            cursor = client.run([{"kind": "eval", "expression": "void carryOnAlone()"}])["cursor"]
        click.echo(f"Leaving with the cursor {cursor}, while the page carries on", err=True)
        time.sleep(_AWAY_SECONDS)
        with Client(socket, session="demo", start=False) as client:
            client.wait(
                event="Runtime.consoleAPICalled",
                match={"args": [{"value": "/missing.json: 404"}]},
                replay_from=cursor,
            )
            missed = client.replay(cursor)
            click.echo("Saving a rewind", err=True)
            files["rewind"] = dict(client.rewind_save(output / "rewind"))
    click.echo(f"\nBack. Missed {len(missed['events'])} events, with {len(missed['gaps'])} gaps:")
    for event in missed["events"]:
        summary = _SUMMARIES.get(event["method"], lambda _: "")(event["params"])
        click.echo(f"  {event['seq']:>5}  {event['method']:<36} {summary}".rstrip())
    click.echo("\nThe files:")
    for kind, result in files.items():
        click.echo(f"  {kind:<11} {result['path']}")


def _capture(client: Client, url: str, folder: Path) -> dict[str, Json]:
    client.open(viewport={"width": 1280, "height": 720})
    click.echo(f"Tracing the load of {url}", err=True)
    with client.trace(folder / "load.json.gz") as trace:
        client.navigate(url)
    client.open(rewind=30)  # only now, so that the trace does not measure it
    click.echo("Recording a video", err=True)
    with client.video(folder / "demo.webm", cursor=True) as video:
        client.type("#note", "hello from capd", delay_ms=60)
        client.click("text=Log it")
        client.wait(ms=800)
    click.echo("Taking a screenshot", err=True)
    screenshot = client.screenshot(folder / "page.png")
    return {"screenshot": dict(screenshot), "video": dict(video), "trace": dict(trace)}


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def _demo_site() -> Iterator[str]:
    handler = partial(_Quiet, directory=str(Path(__file__).with_name("demo_site")))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
