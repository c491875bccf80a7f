"""`Filter`, which counts, selects and classifies; and comparisons of filters."""
