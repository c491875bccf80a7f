"""Actions to types.

To follow the paper, read `sequences`, `table_1`, `hmm` and `hierarchy`; `baselines` holds its
rivals. `auto` and `mixture` do without Table 1 and without labels, on models from `growing`.

`recursions`, `lanes`, `product_graph` and most of `leave_one_out` only make it quick. Skip them:
the tests hold their results equal to plain hmmlearn's.
"""
