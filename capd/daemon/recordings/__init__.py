"""What goes on recording between batches, and the index of what has been captured."""
