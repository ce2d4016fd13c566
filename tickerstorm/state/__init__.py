"""What a store holds, whichever store it is."""
