"""A Gitea with one user, who has a repository with the default labels."""

import base64
import json
import os
import pwd
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

programs, port = sys.argv[1:]
work = Path("gitea").resolve()
os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")  # Gitea does not run as root
as_account = {"user": account.pw_uid, "group": account.pw_gid}
gitea = [f"{programs}/gitea", "--work-path", str(work), "--config", str(work / "app.ini")]


def configure(port):
    (work / "app.ini").write_text(f"""\
RUN_USER = {account.pw_name}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
""")
    os.chown(work / "app.ini", account.pw_uid, account.pw_gid)


def create_repository(port):
    login = base64.b64encode(b"ada:gauge-1234").decode()
    request = Request(
        f"http://127.0.0.1:{port}/api/v1/user/repos",
        json.dumps({"name": "gauges", "issue_labels": "Default"}).encode(),
        {"Authorization": f"Basic {login}", "Content-Type": "application/json"},
    )
    for _ in range(600):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            break
        time.sleep(0.1)
    build_opener(ProxyHandler({})).open(request).close()


work.mkdir()
os.environ["HOME"] = str(work)
os.chown(work, account.pw_uid, account.pw_gid)
work.parents[1].chmod(0o711)  # the temporary folder that this runs in

# Only a running Gitea can make a repository. It does that on another port, since to listen is to be ready.
with socket.create_server(("127.0.0.1", 0)) as spare:
    spare_port = spare.getsockname()[1]
configure(spare_port)
subprocess.run([*gitea, "migrate"], check=True, **as_account)
user = ["--username=ada", "--password=gauge-1234", "--email=ada@example.com", "--must-change-password=false"]
subprocess.run([*gitea, "admin", "user", "create", *user], check=True, **as_account)
with subprocess.Popen([*gitea, "web"], **as_account) as first:
    try:
        create_repository(spare_port)
    finally:
        first.terminate()
configure(port)
os.setgid(account.pw_gid)
os.setuid(account.pw_uid)
os.execv(gitea[0], [*gitea, "web"])
