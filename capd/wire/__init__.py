"""What travels on the socket: requests, operations, replies and errors. No I/O."""

from typing import Any

Json = dict[str, Any]
