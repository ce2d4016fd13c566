"""A short record of every row, from which the news is listed and posts are searched without reading the rows."""
