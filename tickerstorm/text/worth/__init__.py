"""A mention's worth: what happened to the company, how much that matters, and whether the mention counts."""
