# A killed run leaves Snakemake's own lock behind. The workflow holds one that dies with it.
nolock: true
rerun-incomplete: true
scheduler: greedy
