"""Prefect flows: the order, retries and concurrency of a night."""
