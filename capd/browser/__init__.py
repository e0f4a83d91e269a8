"""The browser: where it comes from, and the CDP connection to it."""
