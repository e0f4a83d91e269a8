"""What every part of capd needs and none owns: files, locks, fetching, waiting, listeners, console text."""
