"""Benchmark sets that a model writes from documents."""
