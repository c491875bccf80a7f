"""Plumbing that no method depends on: where files live, compiling, and LaTeX."""
