"""What a running job needs: its log, identity, locks, progress and warnings."""
