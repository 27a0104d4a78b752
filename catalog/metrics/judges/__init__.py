"""Metrics that ask a model for labels, and turn the labels into a score."""
