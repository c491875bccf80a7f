"""Actions to types.

To follow the paper, read `sequences`, `table_1`, `hmm` and `hierarchy`; `baselines` holds its
rivals. `auto` and `mixture` do without Table 1 and without labels, on models from `growing`.

Skip `_fast`, which only makes it quick.
"""
