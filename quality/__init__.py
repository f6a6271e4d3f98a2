"""Gates on what is loaded, checks on what is claimed, and the statistics behind verdicts."""
