"""A live sentiment score per listed company."""

__version__ = "0.1.0"
