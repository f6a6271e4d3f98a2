"""From findings to tickets, and the journal that keeps them."""
