"""Splits, models, training and metrics."""
