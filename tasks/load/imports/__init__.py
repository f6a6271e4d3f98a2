"""Results that were measured elsewhere. docs/importing.md explains them.

`import-runs` takes a user's file through `records` or `known_formats`, then `columns`, `rows`,
`curves` and `duplicates`, to one file under results/imports/. `loading` reads those files at each
load. From them `units`, `grouping`, `links` and `runs` derive the rows that a study file and its
finished runs would give.
"""
