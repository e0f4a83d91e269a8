"""JupyterLab with no login and no news, on a folder that has a notebook, a script, a table and many files."""

import json
import os
from pathlib import Path

work = Path("work")
(work / "many").mkdir(parents=True)
cells = [
    {"cell_type": "markdown", "source": f"## Station {n}\nThe mean of its readings, in **millimetres**."}
    if n % 2
    else {"cell_type": "code", "source": f"mean(rain[{n}])", "outputs": [], "execution_count": None}
    for n in range(1, 41)
]
kernel = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
notebook = {
    "nbformat": 4,
    "nbformat_minor": 4,
    "metadata": {"kernelspec": kernel},
    "cells": [cell | {"metadata": {}} for cell in cells],
}
(work / "analysis.ipynb").write_text(json.dumps(notebook))
(work / "model.py").write_text("def mean(values):\n    return sum(values) / len(values)\n")
(work / "readings.csv").write_text("day,rain\n" + "".join(f"{n},{n * 7 % 31}\n" for n in range(500)))
for n in range(300):
    (work / "many" / f"day-{n:03}.txt").touch()
for path in work.rglob("*"):
    os.utime(path, (1.6e9, 1.6e9))  # or "3 seconds ago" would differ between two pictures

c = get_config()  # noqa: F821
c.ServerApp.ip = "127.0.0.1"
c.ServerApp.port_retries = 0
c.ServerApp.allow_root = True
c.ServerApp.open_browser = False
c.ServerApp.root_dir = str(work.resolve())
c.IdentityProvider.token = ""
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"

settings = Path.home() / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
settings.mkdir(parents=True)
(settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
