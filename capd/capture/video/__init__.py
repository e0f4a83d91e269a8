"""From a tab's frames to a screencast or a video."""
