"""Refuses a row condition that does more than compare columns with constants or each other.

Great Expectations hands every row condition to `DataFrame.query`, which can call any Python
function. A suite may have come with a clone, so its conditions are read first.
"""

import ast
from collections.abc import Collection

from quality.errors import SuiteError

_NODES = (
    *(ast.Expression, ast.Name, ast.Load, ast.Constant, ast.List, ast.Tuple),
    *(ast.Compare, ast.cmpop, ast.BoolOp, ast.boolop, ast.UnaryOp, ast.unaryop),
    *(ast.BinOp, ast.BitAnd, ast.BitOr),
)
_METHODS = ("isnull", "notnull", "isna", "notna", "isin", "between")
_RULE = (
    "A row condition may only compare columns and constants, joined by and, or and not. "
    "For more, write a check in SQL."
)


def require_plain_filter(text: str, columns: Collection[str]) -> None:
    """`text` is what pandas would be given. Raises SuiteError."""
    # pandas splits at line breaks and rewrites backticks first, so it would parse another text.
    if "`" in text or not text.isprintable():
        raise SuiteError(f"It has a backtick or a line break. {_RULE}")
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except (SyntaxError, MemoryError, RecursionError):
        raise SuiteError(f"It is not a comparison. {_RULE}") from None

    allowed_calls: set[ast.AST] = set()
    # `walk` gives a node before its children.
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(), attr=method)) if method in _METHODS:
                allowed_calls.add(node.func)
            case ast.Name(id=name) if name not in columns:
                raise SuiteError(f'The view has no column "{name}".')
            case _ if not isinstance(node, _NODES) and node not in allowed_calls:
                raise SuiteError(_RULE)
