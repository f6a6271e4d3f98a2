"""The built-in trainers that evaluate a Hugging Face checkpoint. They need the `eval` extra."""
