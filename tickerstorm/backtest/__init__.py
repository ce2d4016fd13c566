"""Runs the live code over recordings, and compares its signals with daily prices."""
