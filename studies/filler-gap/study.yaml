title: A filler and its gap, with and without an island
description: >-
  Does the model know that the filler "what" needs a gap after the verb, and that "that" allows none?
  And is this dependency weaker across an island, such as "asked whether"? Each of 24 items crosses
  filler, gap and island.

# One row per item. Each condition takes its regions from some of the columns.
stimuli: items.csv
layout:
  regions: [intro, comp, matrix, subject, verb, object, end]
  conditions:
    what_gap:           [intro, what, bridge, subject, verb, '', end]
    that_gap:           [intro, that, bridge, subject, verb, '', end]
    what_filled:        [intro, what, bridge, subject, verb, object, end]
    that_filled:        [intro, that, bridge, subject, verb, object, end]
    what_gap_island:    [intro, what, island, subject, verb, '', end]
    that_gap_island:    [intro, that, island, subject, verb, '', end]
    what_filled_island: [intro, what, island, subject, verb, object, end]
    that_filled_island: [intro, that, island, subject, verb, object, end]

conditions:
  what_gap:           {predictors: {filler: what, gap: gap, structure: bridge}}
  that_gap:           {predictors: {filler: that, gap: gap, structure: bridge}}
  what_filled:        {predictors: {filler: what, gap: filled, structure: bridge}}
  that_filled:        {predictors: {filler: that, gap: filled, structure: bridge}}
  what_gap_island:    {predictors: {filler: what, gap: gap, structure: island}}
  that_gap_island:    {predictors: {filler: that, gap: gap, structure: island}}
  what_filled_island: {predictors: {filler: what, gap: filled, structure: island}}
  that_filled_island: {predictors: {filler: that, gap: filled, structure: island}}

# A region of one word is a target. "What" depends on the last verb, and "that" on the verb above it.
pairs:
  comp-verb:
    words: [comp, verb]
    expected:
      {what_gap: 1, what_filled: 1, what_gap_island: 1, what_filled_island: 1,
       that_gap: 2, that_filled: 2, that_gap_island: 2, that_filled_island: 2}

probes: {model: bert-base-cased, layers: 7, treebank: ewt-questions, loss: head}
surprisal: {models: [bert-base-cased, gpt2], region: end}

analysis:
  items: item
  formula: squared_distance ~ condition + (1 | item)
  filter: false
  compare: [[what_gap, that_gap], [what_gap_island, what_gap]]

hypotheses:
  - name: A filler makes a gap less surprising
    claim: (what_gap - that_gap) < (what_filled - that_filled)
    measure: surprisal
  - name: Inside an island too, a filler makes a gap less surprising
    claim: (what_gap_island - that_gap_island) < (what_filled_island - that_filled_island)
    measure: surprisal
  - name: An island weakens the filler's effect
    claim: (what_gap_island - that_gap_island) > (what_gap - that_gap)
    measure: surprisal
  - name: After a filler, an object is a surprise
    claim: what_filled > that_filled
    region: object
  - name: The model holds a filler nearer to a verb that has a gap
    claim: (what_gap - that_gap) < (what_filled - that_filled)
  - name: An island weakens the filler's effect
    claim: (what_gap_island - that_gap_island) > (what_gap - that_gap)

notes: The items are model-written, and the design was fixed before its first run.
