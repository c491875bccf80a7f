"""Moves to scores: angles, selection, prototypes and other features."""
