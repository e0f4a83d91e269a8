"""`capd diff` and `capd approve`: what changed between two sets of pictures, and their baseline."""
