"""Structural probes: their kinds, their training and their scores."""
