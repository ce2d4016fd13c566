"""The terms of a post, and the noise words and synonyms that tidy them.

For each company and hour, one cell holds the sorted terms of at most 200 different texts: those with the smallest
hashes, which are a fair sample and the same in any order of arrival. A second cell for each company and day holds 16.
It is what other companies are compared with, and it stands in for hours whose posts have aged out.
"""
