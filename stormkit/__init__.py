"""What the spout, the bolts and the topology share: how settings, files and batches get from one to another."""
