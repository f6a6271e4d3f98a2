"""The review pages: FastAPI and Jinja on loopback, with no build step and no outside assets."""
