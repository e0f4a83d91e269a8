"""What every part of capd needs and none owns: files, locks, waiting, listeners and console text."""
