"""Tasks in real applications, done through an agent's tools with no script and no pause.

Each ends by checking the application's own data.
"""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import trio

from .servers import serving_with_data

NESTED_CODE = """\
def wet(days):
    for day, rain in days:
        if rain > 2:
            yield {"day": day, "rain": [rain]}
        else:
            continue
print("wet days:", len(list(wet([(1, 3), (2, 0), (3, 9)]))) * 21)"""


async def django(agent, origin, data):
    """Log in, and add a book with a choice, a date, a new shelf from its popup, and a cover."""
    (cover := agent.folder / "cover.txt").write_text("A cover")
    await agent.go(f"{origin}/admin/library/book/add/")
    await agent.look()
    login = [
        (agent.seen("textbox.*Username"), "textbox", "admin"),
        (agent.seen("(textbox|password).*Password"), "textbox", "admin"),
    ]
    await agent.fill(login, submit=agent.seen("button.*Log in"))
    await agent.look()
    form = [
        (agent.seen("textbox.*Title"), "textbox", "Rain"),
        (agent.seen("(select|combobox).*Binding"), "combobox", "Cloth"),
        (agent.seen("textbox.*Published"), "textbox", "2026-03-14"),
        (agent.seen("checkbox.*On loan"), "checkbox", True),
    ]
    chooser, save = agent.seen("(file|button).*Cover"), agent.seen('button.*Save"?( \\[|$)')
    await agent.enter_popup(agent.seen("link.*Add another shelf"))
    await agent.look()
    await agent.fill([(agent.seen("textbox.*Name"), "textbox", "Weather")], submit=True)
    await agent.fill(form)
    await agent.upload(chooser, cover)
    await agent.click(save)
    assert "added successfully" in await agent.look("added successfully")

    with closing(sqlite3.connect(data / "library.sqlite3")) as database:
        books = database.execute(
            "SELECT name, binding, published, on_loan, cover FROM library_book"
            " JOIN library_shelf ON library_shelf.id = shelf_id WHERE title = 'Rain'"
        ).fetchall()
    assert books == [("Weather", "cloth", "2026-03-14", 1, "cover.txt")], books
    assert (data / "uploads/cover.txt").read_text() == "A cover"


async def jupyterlab(agent, origin, data):
    """Write nested code in a notebook's cell, run it, and save."""
    await agent.go(f"{origin}/lab/tree/analysis.ipynb", ready_when="| Idle")
    await agent.look()
    await agent.fill([(agent.seen(r"textbox(?!.*(Filter|Search))"), "textbox", NESTED_CODE)])
    await agent.press("Shift+Enter")
    await agent.wait_for("wet days: 42")
    await agent.press("Control+s")

    def saved_cell():
        return json.loads((data / "work/analysis.ipynb").read_text() or "{}").get("cells", [{}, {}])[1]

    with trio.fail_after(30):  # JupyterLab writes the file some time after the key
        while not saved_cell().get("outputs"):  # noqa: ASYNC110
            await trio.sleep(0.1)
    assert "".join(saved_cell()["source"]) == NESTED_CODE, saved_cell()
    assert "".join(saved_cell()["outputs"][0]["text"]) == "wet days: 42\n"


async def streamlit(agent, origin, data):
    """Choose a unit, upload readings, and download them converted."""
    (readings := agent.folder / "readings.csv").write_text("rain\n254\n127\n")
    await agent.go(f"{origin}/?page=convert", ready_when="Readings")
    await agent.look()
    browse = agent.seen('button: .*Upload|region "Readings"')
    await agent.choose(agent.seen("combobox.*Unit"), "inches")
    await agent.upload(browse, readings)
    await agent.look("Download the result")
    file = await agent.download(agent.seen("(button|paragraph).*Download the result"))
    assert file.read_text() == (data / "converted.csv").read_text() == "rain\n10.0\n5.0\n"


async def swagger_ui(agent, origin, data):
    """Try a call that fails, and read its body from the network."""
    await agent.go(f"{origin}/swagger.html")
    await agent.look("Add gauges")
    await agent.click(agent.seen("button.*Add gauges"))
    await agent.look("Try it out")
    await agent.click(agent.seen("button.*Try it out"))
    await agent.look("Execute")
    await agent.click(agent.seen("button.*Execute"))
    assert json.loads((data / "refusal.json").read_text())["ticket"] in await agent.failed_calls_body(
        "/gauges"
    )


async def gradio(agent, origin, data):
    """Fill in a form with a dropdown, a slider and a box, in one call."""
    await agent.go(f"{origin}/form")
    await agent.look()
    form = [
        (agent.seen("(textbox|textarea).*Station"), "textbox", "Bergen"),
        (agent.seen("(combobox|listbox).*Unit"), "combobox", "inches"),
        (agent.seen("number.*Days"), "textbox", "14"),
        (agent.seen("checkbox.*Include snow"), "checkbox", True),
    ]
    await agent.fill(form)
    await agent.click(agent.seen("button.*Save"))
    assert json.loads((data / "saved.json").read_text()) == ["Bergen", "inches", 14, True]


async def gitea(agent, origin, data):
    """Log in, and open an issue with a label."""
    await agent.go(f"{origin}/user/login?redirect_to=/ada/gauges/issues/new")
    await agent.look("Password")
    login = [
        (agent.seen("textbox.*Username"), "textbox", "ada"),
        (agent.seen("password.*Password"), "textbox", "gauge-1234"),
    ]
    await agent.fill(login, submit=True)
    await agent.look()
    issue = [
        (agent.seen("textbox.*Title"), "textbox", "The gauge leaks"),
        (agent.seen("textbox.*Leave a comment"), "textbox", "Since Monday.\n\n- cracked\n- rusty"),
    ]
    await agent.fill(issue)
    await agent.choose(agent.seen("combobox.*Labels"), "bug")
    await agent.click(agent.seen("button.*Create Issue"))

    with closing(sqlite3.connect(data / "gitea/data/gitea.db")) as database:
        issues = database.execute(
            "SELECT issue.name, replace(content, char(13), ''), label.name FROM issue"
            " LEFT JOIN issue_label ON issue_id = issue.id LEFT JOIN label ON label.id = label_id"
        ).fetchall()
    assert issues == [(*(text for _, _, text in issue), "bug")], issues


# These are also done through Playwright's server, for the benchmark.
TASKS = {
    "Django": ("django", django),
    "JupyterLab": ("jupyterlab", jupyterlab),
    "Streamlit": ("streamlit", streamlit),
    "Swagger UI": ("libraries", swagger_ui),
}
ALL_TASKS = TASKS | {"Gradio": ("gradio", gradio), "Gitea": ("gitea", gitea)}


def perform(name, start_agent):
    """Do a task on a fresh application, and return the agent with its counts."""
    application, task = ALL_TASKS[name]

    async def work(origin, data, folder):
        async with start_agent(folder) as agent:
            try:
                await task(agent, origin, data)
            except Exception:
                print(*agent.transcript, sep="\n\n")
                raise
            return agent

    with serving_with_data(application) as (origin, data), tempfile.TemporaryDirectory() as folder:
        return trio.run(work, origin, data, Path(folder))
