"""Great Expectations suites: the gates on incoming rows, and a project's own on its views.

The library takes seconds to import. Only `checkpoint` and `data_docs` import it, and they are
imported only when there is something new to validate or to show.
"""

from quality.suites.gates import FLOAT_SLACK, find_rejections

__all__ = ["FLOAT_SLACK", "find_rejections"]
