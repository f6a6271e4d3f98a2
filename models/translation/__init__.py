"""The encoder-decoder trainer: `python -m models.translation JOB RESULT`."""
