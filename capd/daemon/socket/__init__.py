"""The Unix socket: from a client's connection to a batch, or to a stream of events."""
