# The sweeps on whose dev sets the head loss's weight and the training data were chosen, and its layer checked:
# ./run --configfile probes/choices.yaml
studies: []
sweeps:
  weight:
    {models: bert-large-cased, layers: 17, losses: [l1, head], head_weights: [0.3, 1, 3],
     tasks: [distance, labels], transfer: childes-questions}
  data:
    {models: bert-large-cased, layers: 17, treebank: ewt-questions, losses: [l1, head],
     tasks: [distance, labels], transfer: childes-questions, baselines: [linear, control]}
  layer: {models: bert-large-cased, layers: [12, 16, 17, 20], losses: head}
  # In these two, the search of `treeprobe train` finds three layers within half a point.
  multilingual:
    {models: bert-base-multilingual-cased, layers: [6, 7, 8], treebank: multilingual, losses: head}
  roberta: {models: roberta-base, layers: [3, 8, 9], treebank: ewt-questions, losses: [l1, head]}
