"""The versions that costly results are keyed on, in place of a hash of their code.

Stored results are reused for as long as theirs stays. Raise it with any change to the numbers or
the trees that its code gives; tests/test_versions.py fails until you do.
"""

TREEBANK_VERSION = 1  # of a treebank's sentences, on which its vectors and probes rest
EMBEDDING_VERSION = 1
TRAINING_VERSION = 1
SEARCH_VERSION = 1  # of the search for a model's best layer
