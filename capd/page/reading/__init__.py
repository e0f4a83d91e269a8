"""Reading a page: its elements, its text, and a script's value."""
