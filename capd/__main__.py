"""`python -m capd`."""

from .cli import main

main()
