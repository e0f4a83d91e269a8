"""Making events for a spool, and checking that every number is accounted for."""

import json

import psutil

from capd.spool import Gap
from tests.support.home import eventually


def tail(text=""):
    return b'"time":1.5,"session":"a","method":"A.b","params":{"text":"%b"}}\n' % str(text).encode()


def line(seq, tail):
    return b'{"seq":%d,%b' % (seq, tail[:-1])


def disk_bytes(folder):
    """The sum of the files' sizes. It is a snapshot only while nobody writes."""
    return sum(path.stat().st_size for path in folder.iterdir())


def disk_bytes_while_stopped(folder, daemon):
    """Measure at one instant. A running daemon can evict a counted file, and grow an uncounted one."""
    daemon.suspend()
    try:
        eventually(lambda: daemon.status() == psutil.STATUS_STOPPED)
        return disk_bytes(folder)
    finally:
        daemon.resume()


def crash(spool):
    """Let go of the files as a killed process would, writing nothing more."""
    spool._state.close()
    spool._folder.close()


def account(spool, after=0, max_bytes=1 << 20):
    """Each later number, with its line or its gap's reason. Fails unless each comes once, in order."""
    found = {}
    while after < spool.last_seq:
        block = spool.read(after, max_bytes)
        assert block.last > after
        for entry in block.entries:
            if isinstance(entry, Gap):
                assert entry.first == after + 1 <= entry.last
                found |= dict.fromkeys(range(entry.first, entry.last + 1), entry.reason)
                after = entry.last
            else:
                after += 1
                assert json.loads(entry)["seq"] == after
                found[after] = entry
        assert block.last == after
    assert after == spool.last_seq
    return found


class Tally:
    """Follows a stream of events and gaps, and fails unless each number comes once and in order."""

    def __init__(self, after=0):
        self.last = after
        self.events = 0
        self.gaps = []

    def add(self, item):
        gap = item.get("gap")
        assert (gap["from"] if gap else item["seq"]) == self.last + 1, (self.last, item)
        self.last = gap["to"] if gap else item["seq"]
        self.events += not gap
        self.gaps += [gap] if gap else []
        return item


def replayed(client, cursor=0):
    """Every event and gap after a cursor, in order."""
    while True:
        page = client.replay(cursor, limit=10_000)
        items = page["events"] + [{"gap": gap} for gap in page["gaps"]]
        yield from sorted(items, key=lambda item: item.get("seq") or item["gap"]["from"])
        cursor = page["next"]
        if not page["more"]:
            return
