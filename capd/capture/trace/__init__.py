"""Performance traces."""
