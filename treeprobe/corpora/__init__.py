"""Stimulus templates and tables, treebank readers, and the design check."""
