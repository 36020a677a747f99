"""What `treeprobe run` shows of a run, in place of the scheduler's own output."""
