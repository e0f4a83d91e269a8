"""Pages of real applications, captured with default options, each against a capture after a long wait.

Name applications or stages to take only those pictures again; `judge` takes none. They are all kept in
`bench/.results/apps/`, to be looked at.
"""

import json
import sys

from ..harness import table
from .pages import PAGES, UNCHANGING
from .pictures import STAGES, differs, folder_of, started

_DOUBTS = {"UNSETTLED", "CUT", "BLANK"}


def _read(folder, name):
    return json.loads((folder / f"{name}.json").read_text())


def _is_wrong(folder, picture, reference):
    return not (folder / f"{picture}.png").exists() or differs(
        folder / f"{picture}.png", folder / f"{reference}.png"
    )


def _judge_command(results, folders, command):
    """Print a line for each page as `capd shot` or `capd bulk` took it. Returns the wrong ones."""
    wrong = {folder for folder in folders if _is_wrong(folder, command, "capd-reference")}
    codes = {folder: {note["code"] for note in _read(folder, f"{command}-notes")} for folder in folders}
    doubted = {folder for folder in folders if codes[folder] & _DOUBTS}
    for folder in folders:
        print(f"{command} {folder.name:14} {'WRONG' if folder in wrong else 'right'}", *codes[folder])
    for verdict, pages, most in (
        ("wrong pictures with no note", wrong - doubted, 0),
        ("wrong pictures with a note", wrong & doubted, 1),
        ("right pictures with a false note", doubted - wrong, 1),
    ):
        results.figure(f"`capd {command}`: {verdict}", f"of {len(folders)}", [len(pages)], at_most=most)
    return wrong


def judge():
    """Save the table. Returns whether every target is met."""
    folders = [folder_of(name, path) for name, paths in PAGES.items() for path in paths]
    lateness = [_read(folder, "lateness") for folder in folders]
    files = [len(set(_read(folder_of(name, path), "repeats"))) for name, path in UNCHANGING.items()]
    loads = [_read(folder_of(name, paths[0]), "loads") for name, paths in PAGES.items()]

    with table("pictures") as results:
        of_all = f"of {len(folders)}"
        wrong = _judge_command(results, folders, "shot")
        _judge_command(results, folders, "bulk")
        for wait_until in ("load", "networkidle"):
            theirs = sum(
                _is_wrong(each, f"playwright-{wait_until}", "playwright-reference") for each in folders
            )
            results.beside(
                "Wrong pictures", of_all, [len(wrong)], f"Playwright with `{wait_until}`", [theirs]
            )
        results.figure("From the page's last change until it has settled", "s", lateness, at_most=1)
        results.figure(
            "Different files from six captures, on the worst page", "files", [max(files)], at_most=1
        )
        results.figure("What the default spool holds, by application", "page loads", loads)
    return all(row["met"] is not False for row in results.rows)


def main(words):
    if unknown := set(words) - {*PAGES, *STAGES, "judge"}:
        sys.exit(f"{unknown.pop()} is none of {', '.join([*PAGES, *STAGES])} and judge")
    if words != ["judge"]:
        for name in [word for word in words if word in PAGES] or PAGES:
            with started(name) as site:
                for stage in [word for word in words if word in STAGES] or STAGES:
                    print(f"{name}: {stage}", flush=True)
                    STAGES[stage](site)
    if (not words or "judge" in words) and not judge():
        sys.exit("a target was missed")


if __name__ == "__main__":
    main(sys.argv[1:])
