"""Users' own tables: delimited text, workbooks, JSON, Parquet and data frames.

`formats` and `delimited` give the cells of the columns that `headers` recognises. `values` and
`times` turn cells into names, numbers and seconds. `tidy` takes those steps for moves and actions,
and has `doubts` refuse what would be misread. `labels` reads what each player is.
"""
