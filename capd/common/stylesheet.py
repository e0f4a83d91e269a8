"""The stylesheet that all of capd's pages share."""

from importlib.resources import files


def base_stylesheet() -> str:
    """Return the CSS for a page to put in its `<style>`, ahead of its own rules."""
    return files(__package__).joinpath("base.css").read_text("utf-8")
