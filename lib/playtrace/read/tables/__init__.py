"""Users' own tables: delimited text, workbooks, JSON, Parquet and data frames.

`formats` and `delimited` give the cells of the columns that `headers` recognises. `values` and
`times` turn cells into names, numbers and seconds. `tidy` takes those steps for moves and actions,
and `labels` for what each player is. Where a table has two readings, the user is asked: by `rivals`
about columns, by `events` about rows, and by `doubts` about what the numbers mean.
"""
