"""Config, paths, targets and code fingerprints: all that building the DAG needs."""
