"""Checks of what makes deployments fail."""
