extends: wh-complements
title: Wh-questions without their question mark
description: >-
  The paper does not say whether its sentences end in a question mark. These are the stimuli of
  wh-complements without one, under the BERT probes of wh-robustness up to the paper's layer.
  GPT-2 is left out: a decoder's word vectors cannot depend on what follows them.

final_punctuation: false

probes:
  - {model: bert-large-cased, layers: [17], rank: 1024}
  - {model: bert-large-cased, layers: [8, 12, 16, 17], seeds: [0, 1, 2]}
  - {model: bert-base-cased, layers: [7]}
  - {model: bert-large-cased, layers: [0]}

notes: Apart from the question mark, the departures from the paper are those of wh-complements.
