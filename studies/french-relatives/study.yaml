title: French relative clauses over infinitival and finite complements
description: >-
  The relative pronoun is the object of the embedded verb in both "le livre que Marie espère
  lire" and "le livre que Marie espère que Paul lira". Subjects of different lengths give both
  conditions the same linear distances.

stimuli: stimuli.csv

pairs:
  relatif-verbe: {words: [relatif, verbe], expected: 1}

probes:
  - {model: bert-base-multilingual-cased, layers: [6], treebank: sequoia, rank: 128}

analysis:
  formula: squared_distance ~ condition + linear_distance + matrix + (1 + condition | item)
  # With 48 sentences a condition, the filter could leave too few.
  filter: false

notes: The sentences are model-written, and no native speaker has checked them.
