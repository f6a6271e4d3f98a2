"""The rules that turn reported and measured numbers into verdicts. docs/checks.md explains them."""

# Stored with every verdict. Raise it when the same numbers would get another one.
RULE_VERSION = 1
