"""Actions to types.

To follow the paper, read `sequences`, `table_1`, `hmm` and `hierarchy`; `baselines` holds its
rivals.

Skip `_fast`, which only makes it quick.
"""
