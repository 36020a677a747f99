"""The Snakemake side: which jobs must run, with what resources, and under which lock."""
