"""The files that treeprobe writes, and the stamp that each one carries."""
