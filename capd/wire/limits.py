"""The sizes past which capd refuses."""

MIB = 1 << 20

REQUEST_BYTES = 64 * MIB
REPLY_BYTES = 64 * MIB  # of results, past which no further operation runs
JSON_DEPTH = 200
OPERATIONS = 10_000
SESSIONS = 256
POPUPS = 32  # of one session
CONNECTIONS = 1_024
SCREENSHOT_PIXELS = 250_000_000
LOGINS_BYTES = 64 * MIB
BODY_BYTES = 32 * MIB
BODIES_BYTES = 128 * MIB  # of one tab
RECENT_REQUESTS_BYTES = 16 * MIB  # of one tab: about 2,000 requests
DOWNLOAD_BYTES = 512 * MIB
DOWNLOADS_BYTES = 1024 * MIB  # in the temporary folder
REWIND_BYTES = 128 * MIB  # on disk, for one session
REWINDS_BYTES = 1024 * MIB  # for all sessions
REWIND_BODY_BYTES = 2 * MIB
REWIND_EVENT_BYTES = 256 << 10
