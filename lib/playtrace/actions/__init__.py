"""Actions to types.

To follow the paper, read `sequences`, `table_1`, `hmm` and `hierarchy`; `baselines` holds its
rivals.

Skip `_fast` and `_fast_folds`, which only make it quick.
"""
