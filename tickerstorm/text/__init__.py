"""Reading a post: its language, its sentiment and its events."""
