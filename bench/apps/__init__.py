"""Real applications on loopback, and the checks that `make apps` runs on them."""
