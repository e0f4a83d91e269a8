"""Settings, trust, places and finding Chrome: a leaf that the daemon and its clients both import."""
