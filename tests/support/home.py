"""A daemon with a home and a temporary folder of its own, and the check that it leaves nothing behind."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from capd import Client
from capd.client.start import try_connect
from tests.support.processes import command_line

BROWSERS = {"shell": "chromium-headless-shell", "full": "chromium"}


def browser_path(which):
    """CAPD_TEST_SHELL and CAPD_TEST_FULL name other binaries."""
    found = os.environ.get(f"CAPD_TEST_{which.upper()}") or shutil.which(BROWSERS[which])
    assert found, f"{BROWSERS[which]} is not installed; `make test` installs it"
    return found


def eventually(condition, seconds=20):
    """Wait for something truthy, and return it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.02)
    return value


class Home:
    def __init__(self, root):
        self.path, self.temp, self.cwd = root / "home", root / "tmp", root / "cwd"
        for folder in (self.path, self.temp, self.cwd):
            folder.mkdir(0o700)
        self.socket = self.path / "capd.sock"
        self.env = {**os.environ, "CAPD_HOME": str(self.path), "TMPDIR": str(self.temp)}
        self.env.pop("CAPD_SOCKET", None)
        self.log = root / "stderr.log"
        self._children = []

    def configure(self, **settings):
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in settings.items()]
        (self.path / "config.toml").write_text("".join(lines))

    def spawn(self, *arguments, **options):
        """Start a `capd` command, and don't wait for it."""
        command = [sys.executable, "-m", "capd", *map(str, arguments)]
        child = subprocess.Popen(command, **{"env": self.env, "cwd": self.cwd, **options})
        self._children.append(child)
        return child

    def capd(self, *arguments, input=None, expect=0, **options):
        """Run a `capd` command to its end."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        child = self.spawn(*arguments, text=True, **pipes, **options)
        stdout, stderr = child.communicate(input, timeout=100)
        assert "Traceback" not in stderr, stderr
        assert child.returncode == expect, f"exit {child.returncode}: {stderr}"
        return subprocess.CompletedProcess(child.args, child.returncode, stdout, stderr)

    def serve(self, *arguments, **options):
        with self.log.open("ab") as log:
            daemon = self.spawn("serve", *arguments, stderr=log, **options)
        eventually(lambda: daemon.poll() is not None or self.is_listening())
        assert daemon.poll() is None, self.log.read_text()
        return daemon

    def is_listening(self):
        if stream := try_connect(self.socket):
            stream.close()
        return stream is not None

    def client(self, **options):
        return Client(self.socket, start=False, **options)

    def processes(self):
        """Whatever was started with this home. Chrome overwrites its environment, but names its profile."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.pid != os.getpid() and (
                    f"--user-data-dir={self.path.parent}/" in command_line(process)
                    or process.environ().get("CAPD_HOME") == str(self.path)
                ):
                    found.append(process)
        return found

    def stop(self):
        if self.is_listening():
            with self.client() as client:
                client.shutdown()

    def check_nothing_is_left(self):
        try:
            self.stop()
            eventually(lambda: not self.processes())
        finally:
            left = []
            for process in self.processes():
                with suppress(psutil.Error):
                    left.append(process.cmdline()[:5])
                    process.kill()
            for child in self._children:
                with child:
                    child.kill()
            assert not left
        assert not list(self.temp.iterdir())
        for log in (self.log, self.path / "daemon.log"):
            assert not log.exists() or "Traceback" not in log.read_text(), log.read_text()


@contextmanager
def fresh_home(browser=None):
    root = Path(tempfile.mkdtemp(prefix="ct-"))  # short, as a socket's path must be
    home = Home(root)
    if browser == "full" or (browser and "CAPD_TEST_SHELL" in os.environ):
        home.configure(executablePath=browser_path(browser))
    try:
        yield home
    finally:
        try:
            home.check_nothing_is_left()
        finally:
            shutil.rmtree(root, ignore_errors=True)
