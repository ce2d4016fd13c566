"""Downloads and parses feeds and pages, for news, halts and filings alike, trusting nothing in them."""
