"""Benchmark sets: their list, rows, columns and uploads."""
