"""The topology's spout: a thin wrapper of the sources, and the record of what is still to be acked."""
