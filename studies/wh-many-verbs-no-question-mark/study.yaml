extends: wh-many-verbs
title: Does a larger complement put a wh-word farther from its verb, with no question mark?
description: >-
  The paper does not say whether its sentences end in a question mark. These are the stimuli and
  claims of wh-many-verbs without one. The decoders are left out, as their word vectors cannot
  depend on what follows.

final_punctuation: false

probes:
  - {model: bert-large-cased, layers: [17], treebank: ewt, rank: 1024, seeds: [0, 1, 2]}
  - {model: bert-large-cased, layers: [17], treebank: ewt-questions, seeds: [0, 1, 2]}
  - {model: bert-large-cased, layers: [17], treebank: ewt-questions, loss: head, seeds: [0, 1, 2]}
  - {model: bert-large-cased, layers: [12, 16, 20], seeds: [0, 1, 2]}
  - {model: bert-base-cased, layers: [7]}
