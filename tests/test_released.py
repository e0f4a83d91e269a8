"""What 1.0.0 made public still holds. `formats/release-1.0.0` has its names, its library and a program."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import capd
from tests.test_public_surface import surface

RELEASE = Path(__file__).parent / "formats" / "release-1.0.0"
PAGE = """<title>Old</title><body style="margin:0;height:1000px"><input>
<button onclick="console.log(document.querySelector('input').value)">Log</button>"""


def parameters(line):
    """A signature's positional parameters, its keywords, each one's default, and whether it has `**`."""
    arguments = ast.parse(f"def f({line.partition('(')[2]}: pass").body[0].args
    positional, keywords = ([each.arg for each in group] for group in (arguments.args, arguments.kwonlyargs))
    defaults = [
        *zip(reversed(positional), reversed(arguments.defaults), strict=False),
        *zip(keywords, arguments.kw_defaults, strict=True),
    ]
    defaults = {name: ast.unparse(default) for name, default in defaults if default}
    return positional, {*positional, *keywords}, defaults, bool(arguments.kwarg)


def keeps(new, old):
    """Whether everything that was right by the old line of the surface is right by the new one."""
    if old.startswith("python") and "(" in old:
        if new.partition("(")[0] != old.partition("(")[0]:
            return False
        positional, names, defaults, takes_more = parameters(new)
        old_positional, old_names, old_defaults, took_more = parameters(old)
        return (
            positional[: len(old_positional)] == old_positional
            and old_names <= names <= old_names | defaults.keys()
            and old_defaults.items() <= defaults.items()
            and takes_more >= took_more
        )
    if old.startswith(("tool ", "command ")):  # it may gain arguments, or other spellings
        return new.split()[:2] == old.split()[:2] and set(old.split()) <= set(new.split())
    return new == old


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        ("python f(a=None, b=1, d=2, *, c=2, e=3, **more)", True),
        ("python f(a, b=1, *, c=2)", False),
        ("python f(a, b=1, *, c=2, d, **more)", False),
        ("python f(a, b=5, *, c=2, **more)", False),
        ("python f(a, d=0, b=1, *, c=2, **more)", False),
        ("python f(a, b=1, **more)", False),
        ("python g(a, b=1, *, c=2, **more)", False),
    ],
)
def test_a_signature_may_gain_parameters_and_lose_none(new, kept):
    assert keeps(new, "python f(a, b=1, *, c=2, **more)") == kept


def test_every_released_name_still_holds(home):
    today, released = surface(), (RELEASE / "public_surface.txt").read_text().splitlines()
    assert [old for old in released if not any(keeps(new, old) for new in today)] == []


@pytest.mark.parametrize("version", ["1.0.0", capd.__version__])
def test_a_released_program_runs_with_its_own_library_and_with_this_one(daemon, site, tmp_path, version):
    library = {"PYTHONPATH": str(RELEASE / "client.zip")} if version == "1.0.0" else {}
    command = [sys.executable, RELEASE / "program.py", site.page(PAGE), daemon.socket]
    done = subprocess.run(command, env=daemon.env | library, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (version, "")
