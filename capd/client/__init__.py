"""The blocking and the Trio client, over one core that does no I/O."""
