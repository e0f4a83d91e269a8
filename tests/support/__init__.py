"""What the tests share: a site, a daemon in a folder of its own, and ways to look at pictures."""
