# Every key is described in docs/reference/configuration.md.

# Folders under studies/. Each says which model, layers and probe it uses.
studies: [wh-complements]

# auto takes an NVIDIA GPU when there is one, else the CPU. Also: cpu, cuda, mps.
device: auto

# full also probes layer 0 and five untrained models, as null references. It takes far longer.
controls: standard

# To train and compare probes, add a sweep:
# sweeps:
#   layers: {models: [bert-base-cased], treebank: ewt, layers: all, ranks: [128]}
