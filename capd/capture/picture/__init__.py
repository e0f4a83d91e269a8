"""Screenshots and PDFs. Start at `screenshot.py`, which goes through the others in order."""
