"""Text that goes to a terminal."""


def printable(text: str) -> str:
    """A page's text, with nothing left in it that a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
