"""From a table to verdicts: the sampled units, the derived model, the tests and their power."""
