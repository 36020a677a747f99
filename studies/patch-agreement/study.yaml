title: Where does GPT-2 hold a subject's number, and is it in the probe's subspace?
description: >-
  "The author near the critic" goes on with "writes", and "The authors near the critic" with
  "write". One word's vector goes from one of these sentences into the other, and we measure how far
  the odds of the two verbs follow it.

stimuli: items.csv

patching:
  model: gpt2
  swaps: [[one, many], [many, one]]
  sites: [subject, preposition, article, noun]
  parts: [whole, probe, rest, direction]
  continuation: next

analysis:
  items: [item, place]
  unit_labels: {place: prepositions}

hypotheses:
  - effect > 0
  # The number starts at the subject, and has to reach the last word.
  - {claim: subject > noun, layer: 2}
  - {claim: noun > subject, layer: 11}
  # The probe is for layer 7.
  - {claim: probe > random, site: subject, layer: 7}
  - {claim: probe > rest, site: subject, layer: 7}
  - {claim: direction > random, site: subject, layer: 7}

notes: >-
  The items are model-written, and the design was fixed before its first run. The second noun is
  plural in half of the items.
