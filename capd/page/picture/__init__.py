"""Staging a page for its picture, and reading what the picture shows."""
