title: How does a filler reach its gap in GPT-2, and is it through the probe's subspace?
description: >-
  "Mary knew what the cook devoured" can end there, and "Mary knew that the cook devoured" needs an
  object. One word's vector goes from one of these sentences into the other, and we measure how far
  the odds of a full stop against "the" follow it.

stimuli: items.csv

patching:
  model: gpt2
  swaps: [[that, what], [what, that]]
  sites: [filler, article, subject, verb]
  parts: [whole, probe, rest]
  continuation: next

analysis:
  items: [item, matrix]
  unit_labels: {matrix: matrix verbs}

hypotheses:
  - {name: Some word's vector carries the filler, claim: effect > 0}
  - {name: The filler starts at its own word, claim: filler > verb, layer: 2}
  - {name: By a late layer it has reached the verb, claim: verb > filler, layer: 11}
  # The probe is for layer 7.
  - name: At its own word, the filler lies in the part of the vector that the probe reads
    claim: probe > random
    site: filler
    layer: 7
  - name: At the verb, it lies in that part too
    claim: probe > random
    site: verb
    layer: 7
  - name: That part holds more of the filler than all the rest does
    claim: probe > rest
    site: filler
    layer: 7

notes: >-
  The items are model-written, and the design was fixed before its first run. Every item sets "what"
  against "that", so the results are about those two words, and no direction can be learnt from some
  items and tested on others.
