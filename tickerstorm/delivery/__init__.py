"""All that tells a person."""
