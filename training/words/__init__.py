"""Trains the tables of the `words` model: python -m training.words"""
