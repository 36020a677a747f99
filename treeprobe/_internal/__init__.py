"""All of the library. Nothing in here is promised to stay: see `treeprobe.__all__` for what is."""
