# The probes that ship. Layers were chosen on dev, except BERT-large's, which is Kennedy's.
studies: []
sweeps:
  large: {models: bert-large-cased, layers: 17, ranks: 1024, tasks: [distance, depth]}
  large-seeds: {models: bert-large-cased, layers: 17, ranks: 1024, seeds: [1, 2]}
  large-layers: {models: bert-large-cased, layers: [12, 16, 20], seeds: [0, 1, 2]}
  gum-stanford: {models: bert-large-cased, treebank: gum-stanford, layers: 17, seeds: [0, 1, 2]}
  gum-ud: {models: bert-large-cased, treebank: gum-ud, layers: 17, seeds: [0, 1, 2]}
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
  # These layers are the ones that `treeprobe train MODEL --treebank NAME` finds.
  base-questions:
    {models: bert-base-cased, treebank: ewt-questions, layers: 7, losses: head, tasks: [distance, labels]}
  gpt2-questions:
    {models: gpt2, treebank: ewt-questions, layers: 8, losses: head, tasks: [distance, labels]}
  smollm2-questions:
    {models: smollm2-135m, treebank: ewt-questions, layers: 20, losses: head, tasks: [distance, labels]}
  modernbert:
    {models: modernbert-base, treebank: ewt-questions, layers: 15, losses: [l1, head], tasks: [distance, labels]}
  xlm-r:
    {models: xlm-roberta-base, treebank: multilingual, layers: 7, losses: [l1, head],
     tasks: [distance, depth, labels]}
  # Full probes chose these, among the search's best three: see choices.yaml.
  multilingual-bert:
    {models: bert-base-multilingual-cased, treebank: multilingual, layers: 7, losses: [l1, head],
     tasks: [distance, depth, labels]}
  roberta: {models: roberta-base, treebank: ewt-questions, layers: 3, tasks: [distance, labels]}
  roberta-head:
    {models: roberta-base, treebank: ewt-questions, layers: 9, losses: head, tasks: [distance, labels]}
