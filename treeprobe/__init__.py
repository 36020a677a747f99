"""Structural probes for syntactic contrasts in language models."""

__version__ = "0.1.0"
