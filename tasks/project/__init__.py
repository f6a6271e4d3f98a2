"""The files that a user writes: settings, vocabulary, papers, claims and studies."""
