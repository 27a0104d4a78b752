"""The API under /api/: every app's routes, one shape for errors, and the reference page."""
