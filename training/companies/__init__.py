"""Rebuilds the registry, the context vectors and the list of everyday words: `python -m training.companies`."""
