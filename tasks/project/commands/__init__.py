"""The files that identify a command trainer.

`inputs` finds the files that a command may read, `outputs` tells which of them its runs wrote,
and `versions` compares the rest with those that stored runs were trained with. `schema` has
the keys of a command that runs unmodified.
"""
