"""Long jobs over lists of URLs: clients, each of a daemon of its own."""

from collections.abc import Callable

# Called with (done, failed, total) when the work starts, and again whenever some of it is finished.
OnProgress = Callable[[int, int, int], object]
