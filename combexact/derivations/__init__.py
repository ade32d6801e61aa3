"""Checked steps, for reading."""
