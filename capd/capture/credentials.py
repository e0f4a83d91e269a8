"""The names of headers and fields whose values must stay out of a file that is meant to be shared."""

import re

CREDENTIAL_NAME = re.compile(
    r"auth(?!ority|enticate)|cookie|token|secret|session|[cx]srf|passw|signature|jwt|key$|websocket-protocol",
    re.I,
)
