"""Long jobs over lists of URLs: ordinary clients, which use nothing that a user's program could not."""

from collections.abc import Callable

# Called with (done, failed, total) when the work starts, and again whenever some of it is finished.
OnProgress = Callable[[int, int, int], object]
