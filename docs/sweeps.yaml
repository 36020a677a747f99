# The sweeps behind docs/probe-scores.md: ./run --configfile docs/sweeps.yaml
studies: []
sweeps:
  layers: {models: [bert-large-cased, bert-base-cased], layers: all}
  ranks: {models: bert-base-cased, layers: 7, ranks: [2, 4, 8, 16, 32, 64, 128, 256]}
  baselines:
    models: bert-base-cased
    layers: 7
    tasks: [distance, depth]
    baselines: [linear, layer0, decay0, proj0, untrained]
  gpt2: {models: gpt2, layers: all}
  smollm2: {models: smollm2-135m, layers: [8, 12, 14, 16, 18, 20, 24]}
  pythia: {models: pythia-70m, layers: [1, 2, 3, 4, 5]}
  sequoia: {models: bert-base-multilingual-cased, treebank: sequoia, layers: [5, 6, 7, 8]}
  transfer: {models: bert-base-multilingual-cased, layers: 6, transfer: sequoia}
