"""Events: from Chrome into the spool, and out again to waits, replays and followers."""
