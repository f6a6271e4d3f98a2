"""Finds papers on disk, in a reference manager's export or on arXiv, and drafts their files."""
