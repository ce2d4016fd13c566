"""The dashboard and the web service."""
