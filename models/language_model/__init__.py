"""The decoder-only trainer: `python -m models.language_model JOB RESULT`."""
