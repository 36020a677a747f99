"""By released module, the names that have changed."""

RENAMED = {
    "corpora.check": {"Findings": "DesignCheck"},
    "plan.probes": {"Point": "ProbeSpec"},
}
