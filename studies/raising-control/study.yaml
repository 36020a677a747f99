title: Subject raising against subject control
description: >-
  "Seemed to leave" and "tried to leave" have the same dependency tree, but Minimalism gives the
  raising verb a TP complement and the control verb a larger CP. Kennedy's footnote 7 predicts
  longer distances between matrix and embedded words under control.

conditions:
  Raising: {description: a TP complement}
  Control: {description: a CP complement}

pairs:
  matrix-verb: {words: [matrix, verb], expected: 1}
  subject-verb: {words: [subject, verb], expected: 2}

analysis:
  unit_labels: {matrix: matrix verbs, predicate: predicates}
  formula: squared_distance ~ condition + (1 | matrix) + (1 | predicate) + (1 | subject)

hypotheses:
  - name: Control puts the two verbs farther apart than raising does
    claim: Control > Raising
    pair: matrix-verb
  - name: Control puts the subject farther from the embedded verb
    claim: Control > Raising
    pair: subject-verb

notes: The word lists are model-written.
