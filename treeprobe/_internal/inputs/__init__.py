"""Readers for the files that people write: YAML, sheets, suites, templates and treebanks."""
