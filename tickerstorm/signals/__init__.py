"""A company's figures, alerts, topics and events, from its rows. Nothing here reads a clock."""
