title: Wh-questions with the same matrix verb across complement sizes
description: >-
  In wh-complements each complement size has its own matrix verbs, and only the CP conditions
  have a past-tense embedded verb. Here one matrix verb takes both a small and a large
  complement, the embedded verb is always bare, and all conditions have the same lengths.

conditions:
  SeeVP: {description: see him eat, predictors: {finite: no}}
  SeeCP: {description: see he can eat, predictors: {finite: yes}}
  ExpectTP: {description: expect him to eat, predictors: {finite: no}}
  ExpectCP: {description: expect he will eat, predictors: {finite: yes}}

pairs:
  wh-verb: {words: [wh, verb], expected: 1}

analysis:
  formula: squared_distance ~ condition * linear_distance + (1 + condition | verb)
  compare:
    - [SeeCP, SeeVP]
    - [ExpectCP, ExpectTP]

hypotheses:
  - name: Under “see”, a CP puts “What” farther from its verb than a bare vP does
    claim: SeeCP > SeeVP
  - name: Under “expect”, a CP puts “What” farther from its verb than a TP does
    claim: ExpectCP > ExpectTP

quick: {per_cell: 2, cells: [length, verb]}

notes: The word lists are model-written. The embedded verbs are those of wh-complements.
