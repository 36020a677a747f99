# The probes that ship. Layers were chosen on dev, except BERT-large's, which is Kennedy's.
studies: []
sweeps:
  large: {models: bert-large-cased, layers: 17, ranks: 1024, tasks: [distance, depth]}
  base: {models: bert-base-cased, layers: 7, ranks: 128, tasks: [distance, depth]}
  french:
    {models: bert-base-multilingual-cased, treebank: sequoia, layers: 6, ranks: 128, tasks: [distance, depth]}
