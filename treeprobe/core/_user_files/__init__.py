"""Readers for the files that people write: text, YAML, sheets and conditions."""
