"""Where posts come from: X, Bluesky, files and the demo."""
