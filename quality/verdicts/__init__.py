"""Turns reported and measured numbers into verdicts. docs/verdicts.md explains them."""

# Stored with every verdict. Raise it when the same numbers would get a different verdict.
RULE_VERSION = 3
