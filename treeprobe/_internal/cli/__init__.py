"""The `treeprobe` command. Each subcommand has a `main` that returns the exit status."""
