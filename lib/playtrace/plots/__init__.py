"""One style sheet, the figures, and the filter explorer."""
