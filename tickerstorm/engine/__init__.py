"""The order of the steps, and the loop that runs them in one process."""
