"""The IR as text, data and pictures."""
