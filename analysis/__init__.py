"""Passes from IR to IR, and facts about the IR in side tables."""
