"""What a night costs: with nothing to do, around its runs, and beside a large warehouse."""
