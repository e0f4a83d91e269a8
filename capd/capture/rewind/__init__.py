"""Rewind: a session's last seconds, kept in a ring on disk, and saved as a folder when somebody asks."""
