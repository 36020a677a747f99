extends: wh-complements
title: Wh-questions across layers, seeds and models
description: >-
  The stimuli, model and hypotheses of wh-complements under 18 probes and a null reference.
  The first probe is that study's own. BERT-large is probed at every fourth layer from 8 to 20,
  and at the paper's layer; the other models at their best known layer on the treebank's dev set.

probes:
  - {model: bert-large-cased, layers: [17], rank: 1024}
  - {model: bert-large-cased, layers: [8, 12, 16, 17, 20], seeds: [0, 1, 2]}
  - {model: bert-base-cased, layers: [7]}
  - {model: gpt2, layers: [7]}
  # A null reference.
  - {model: bert-large-cased, layers: [0]}
