"""One short script for each page: widgets in, library calls, figures out."""
