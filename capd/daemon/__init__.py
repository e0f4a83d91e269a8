"""The daemon: its runtime, its socket server, and the running of batches."""
