"""Installs real applications under `bench/.peers`, and serves them on loopback.

with serving("jupyterlab") as origin: ...           # each time on a free port, with fresh data
python -m bench.apps.servers jupyterlab django      # prints their origins, and serves until it is ended
python -m bench.apps.servers                        # only installs them all
"""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..harness import PEERS

INSTALLED = PEERS / "apps"
SITES = Path(__file__).with_name("sites")
# Give this to Chrome, so that no page reaches for a CDN or reports home.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"

_START_SECONDS = 120
_QUIET = {"STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false", "GRADIO_ANALYTICS_ENABLED": "False"}


class Application(NamedTuple):
    install: Callable[[Path], None]  # into an empty folder
    command: str  # run in a copy of `sites/`; {home} is where it was installed


def _run(folder, *command):
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def _from_pypi(*requirements):
    def install(folder):
        uv = (sys.executable, "-m", "uv", "--quiet")
        _run(folder, *uv, "venv", "--python", sys.executable, ".")
        _run(folder, *uv, "pip", "install", "--compile-bytecode", "--python", "bin/python", *requirements)

    return install


def _from_npm(*packages):
    return lambda folder: _run(folder, "npm", "install", "--ignore-scripts", "--prefix", ".", *packages)


def _from_conda_forge(*packages):
    return lambda folder: _run(
        folder, "micromamba", "create", "-qy", "-p", folder / "env", "-c", "conda-forge", *packages
    )


def _build_adminlte(folder):
    """Its package has the demo's pages, but leaves it to a script to gather their plugins."""
    _run(folder, "npm", "pack", "--silent", "admin-lte@3.2.0")
    _run(folder, "tar", "xzf", "admin-lte-3.2.0.tgz", "--strip-components=1")
    _run(folder, "npm", "pkg", "delete", "devDependencies", "scripts")
    _run(folder, "npm", "install", "--silent", "--ignore-scripts", "--legacy-peer-deps", "fs-extra")
    _run(folder, "node", "build/npm/Publish.js")


def _install_pdfjs(folder):
    _from_pypi("reportlab~=4.2")(folder)  # to write a PDF for it
    _from_npm("pdfjs-dist@5")(folder)


APPLICATIONS = {
    # /lab, /lab/tree/analysis.ipynb, /lab/tree/model.py, /lab/tree/readings.csv
    "jupyterlab": Application(
        _from_pypi("jupyterlab~=4.4"), "{home}/bin/jupyter lab --config=jupyter_config.py --port={port}"
    ),
    # /, /?page=form, /?page=convert, /?page=table
    "streamlit": Application(
        _from_pypi("streamlit~=1.50"),
        "{home}/bin/streamlit run streamlit_report.py --server.address=127.0.0.1 --server.port={port}"
        " --server.headless=true --server.fileWatcherType=none",
    ),
    # /admin/, as admin with the password admin; /admin/library/book/add/ has selects, a popup and an upload
    "django": Application(_from_pypi("django~=5.2"), "{home}/bin/python django_admin.py {port}"),
    # A proxy that replays the WARC files of its collection
    "pywb": Application(
        _from_pypi("pywb~=2.10", "setuptools<81"),
        "env PYWB_CONFIG_FILE=pywb.yaml {home}/bin/wayback --bind 127.0.0.1 --port {port}",
    ),
    # /index.html, /index2.html, /pages/charts/chartjs.html, ...
    "adminlte": Application(_build_adminlte, "{python} -m http.server -b 127.0.0.1 -d {home} {port}"),
    # /swagger.html, /reveal.html, /vanilla-cookieconsent.html, /tarteaucitron.html, /cookieconsent.html
    "libraries": Application(
        _from_npm(
            "swagger-ui-dist@5",
            "reveal.js@5",
            "vanilla-cookieconsent@3",
            "tarteaucitronjs@1",
            "cookieconsent@3",
        ),
        "{python} static_files.py {home} {port}",
    ),
    # / has a load function of 2 s; /form
    "gradio": Application(_from_pypi("gradio>=5,<7"), "{home}/bin/python gradio_report.py {port}"),
    # /user/login, as ada with the password gauge-1234; /ada/gauges/issues/new has labels
    "gitea": Application(_from_conda_forge("gitea=1.25"), "{python} gitea_site.py {home}/env/bin {port}"),
    # /admin/, as admin with the password admin; /admin/pages/3/edit/ is the editor
    "wagtail": Application(_from_pypi("wagtail~=7.0"), "{home}/bin/python wagtail_site.py {port}"),
    # /pdfjs.html shows a PDF of 14 pages
    "pdfjs": Application(_install_pdfjs, "{home}/bin/python pdf_report.py {home} {port}"),
    # /ag-grid.html has 200 rows in a box; /ag-grid.html?all is as tall as its 40 rows
    "ag-grid": Application(_from_npm("ag-grid-community@34"), "{python} static_files.py {home} {port}"),
    # /mathjax.html makes HTML of its formulas; /mathjax.html?svg makes SVG
    "mathjax": Application(_from_npm("mathjax@3"), "{python} static_files.py {home} {port}"),
}


def install(name):
    """Install an application if it is missing, and return its folder."""
    home = INSTALLED / name
    INSTALLED.mkdir(parents=True, exist_ok=True)
    with (INSTALLED / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / ".installed").exists():
            print(f"installing {name}", file=sys.stderr)
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir()
            APPLICATIONS[name].install(home.resolve())
            (home / ".installed").touch()
    return home.resolve()


@contextmanager
def serving(name):
    """Start an application, and yield its origin once it listens."""
    with serving_with_data(name) as (origin, _):
        yield origin


@contextmanager
def serving_with_data(name):
    """The same, but also yield the folder in which it keeps its data."""
    home, port = install(name), _free_port()
    command = [
        word.format(home=home, port=port, python=sys.executable)
        for word in APPLICATIONS[name].command.split()
    ]
    with tempfile.TemporaryDirectory(prefix=f"capd-{name}-") as scratch:
        folder = shutil.copytree(SITES, Path(scratch, "sites"))
        log = Path(scratch, "log")
        with log.open("w") as output:
            environment = {**os.environ, **_QUIET, "HOME": scratch}
            server = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=output, process_group=0
            )
        try:
            if not _listens(server, port):
                raise RuntimeError(f"{name} did not start:\n{log.read_text()[-2000:]}")
            yield f"http://127.0.0.1:{port}", folder
        finally:
            _end(server)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _listens(server, port):
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        time.sleep(0.1)
    return False


def _end(server):
    """Ask first: JupyterLab's kernels are outside its process group, and only it can end them."""
    server.terminate()
    with suppress(subprocess.TimeoutExpired):
        server.wait(10)
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)
    server.wait()


def main(names):
    if unknown := set(names) - set(APPLICATIONS):
        sys.exit(f"no application is called {unknown.pop()}; there are {', '.join(APPLICATIONS)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as servers:
        for name in names:
            print(name, servers.enter_context(serving(name)), flush=True)
        if names:
            signal.pause()
        for name in APPLICATIONS:
            install(name)


if __name__ == "__main__":
    main(sys.argv[1:])
