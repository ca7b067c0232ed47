"""Runs the IR."""
