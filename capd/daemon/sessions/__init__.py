"""Sessions: from a name to a tab with its options, and how long that lasts."""
