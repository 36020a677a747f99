"""What running code needs: a log, locks, progress and warnings."""
