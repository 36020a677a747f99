"""Rough costs of embedding, for estimates and for cluster requests."""

PIECES_PER_WORD = 1.35  # with the special tokens
CORE_FLOPS = 70e9  # what one recent AVX2 core sustains in float32


def cpu_core_seconds(words: int, layer: int, width: int) -> float:
    """A transformer block takes about 24 width^2 operations per piece."""
    return words * PIECES_PER_WORD * layer * 24 * width**2 / CORE_FLOPS


def vector_bytes(words: int, width: int, storage: str) -> int:
    return words * width * (2 if storage == "float16" else 4)
