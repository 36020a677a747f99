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
  - {name: Some word's vector carries the subject's number, claim: effect > 0}
  - {name: The number starts at the subject, claim: subject > noun, layer: 2}
  - {name: By a late layer it has reached the last word, claim: noun > subject, layer: 11}
  # The probe is for layer 7.
  - name: The number lies in the part of the vector that the probe reads
    claim: probe > random
    site: subject
    layer: 7
  - name: That part holds more of the number than all the rest does
    claim: probe > rest
    site: subject
    layer: 7
  - name: A single direction holds the number
    claim: direction > random
    site: subject
    layer: 7

notes: >-
  The items are model-written, and the design was fixed before its first run. The second noun is
  plural in half of the items.
