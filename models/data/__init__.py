"""From text files to batches of token ids. Free of torch."""
