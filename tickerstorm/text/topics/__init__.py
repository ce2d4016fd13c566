"""The terms of a post, and the noise words and synonyms that tidy them."""
