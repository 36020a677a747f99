# The probes that ship. Layers were chosen on dev, except BERT-large's, which is Kennedy's.
studies: []
sweeps:
  large: {models: bert-large-cased, layers: 17, ranks: 1024, tasks: [distance, depth]}
  questions:
    {models: bert-large-cased, treebank: ewt-questions, layers: 17, losses: [l1, head], seeds: [0, 1, 2]}
  labels:
    {models: bert-large-cased, treebank: ewt-questions, layers: 17, losses: head, tasks: [distance, labels]}
  base: {models: bert-base-cased, layers: 7, tasks: [distance, depth, labels]}
  french:
    {models: bert-base-multilingual-cased, treebank: sequoia, layers: 6, tasks: [distance, depth, labels]}
  gpt2: {models: gpt2, layers: 7, tasks: [distance, depth, labels]}
  smollm2: {models: smollm2-135m, layers: 20, tasks: [distance, depth, labels]}
  pythia: {models: pythia-70m, layers: 4, tasks: [distance, depth, labels]}
