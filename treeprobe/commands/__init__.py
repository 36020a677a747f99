"""One module per subcommand, each with a `main` that returns the exit status."""
