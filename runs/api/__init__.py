"""The routes of runs and their results."""
