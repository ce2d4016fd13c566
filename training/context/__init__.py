"""Trains the `context` model. See docs/training-context.md."""
