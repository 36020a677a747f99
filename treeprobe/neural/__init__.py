"""Word vectors and probe training: the only package that imports torch."""
