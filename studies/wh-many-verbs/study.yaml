title: Does a larger complement put a wh-word farther from its verb?
description: >-
  Kennedy's claim is that BERT's probe distance grows from vP to TP to CP complements, though the
  wh-word depends directly on the embedded verb in all of them. Here it is tested over many
  matrix verbs, and within the verbs that take two kinds of complement.

# The trees are model-written. t is a trace or a lower copy.
conditions:
  BareVP:
    description: a bare vP, under 11 verbs
    predictors: {finite: no}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v watch] [VP [V t]
      [vP [DP him] [v' [v [verb: eat]] [VP [V t] [DP t]]]]]]]]]]]
  EcmTP:
    description: an infinitival TP, under 15 verbs of exceptional case marking
    predictors: {finite: no}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v want] [VP [V t]
      [TP [DP him] [T' [T to]
      [vP [DP t] [v' [v [verb: eat]] [VP [V t] [DP t]]]]]]]]]]]]]
  Control:
    description: an infinitive under 24 verbs of object control, taken to be a CP
    predictors: {finite: no}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v persuade] [VP [V t]
      [DP him] [CP [DP t] [C' [C ∅]
      [TP [DP PRO] [T' [T to]
      [vP [DP t] [v' [v [verb: eat]] [VP [V t] [DP t]]]]]]]]]]]]]]]
  PastCP:
    description: a finite CP in the past tense, under 28 verbs
    predictors: {finite: yes}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v think] [VP [V t]
      [CP [DP t] [C' [C ∅]
      [TP [DP he] [T' [T PAST]
      [vP [DP t] [v' [v [verb: ate]] [VP [V t] [DP t]]]]]]]]]]]]]]]
  ModalCP:
    description: a finite CP with "would", under the same 28
    predictors: {finite: yes}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v think] [VP [V t]
      [CP [DP t] [C' [C ∅]
      [TP [DP he] [T' [T would]
      [vP [DP t] [v' [v [verb: eat]] [VP [V t] [DP t]]]]]]]]]]]]]]]
  BelieveTP:
    description: a perfect infinitival TP, under 18 verbs that also take a CP
    predictors: {finite: no}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v believe] [VP [V t]
      [TP [DP him] [T' [T to] [PerfP [Perf have]
      [vP [DP t] [v' [v [verb: eaten]] [VP [V t] [DP t]]]]]]]]]]]]]]
  BelieveCP:
    description: a finite CP, in the same sentences
    predictors: {finite: yes}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v believe] [VP [V t]
      [CP [DP t] [C' [C ∅]
      [TP [DP he] [T' [T would] [PerfP [Perf have]
      [vP [DP t] [v' [v [verb: eaten]] [VP [V t] [DP t]]]]]]]]]]]]]]]]
  SeeVP:
    description: a bare vP, under 6 verbs that also take a CP
    predictors: {finite: no}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v see] [VP [V t]
      [vP [DP him] [v' [v [verb: eat]] [VP [V t] [DP t]]]]]]]]]]]
  SeeCP:
    description: a finite CP, in the same sentences
    predictors: {finite: yes}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v see] [VP [V t]
      [CP [DP t] [C' [C ∅]
      [TP [DP he] [T' [T PAST]
      [vP [DP t] [v' [v [verb: ate]] [VP [V t] [DP t]]]]]]]]]]]]]]]

pairs:
  wh-verb: {words: [wh, verb], expected: 1}

probes:
  # The primary analysis: the paper's recipe, layer and rank.
  - {model: bert-large-cased, layers: [17], treebank: ewt, rank: 1024, seeds: [0, 1, 2]}
  - {model: bert-large-cased, layers: [17], treebank: ewt-questions, seeds: [0, 1, 2]}
  - {model: bert-large-cased, layers: [17], treebank: ewt-questions, loss: head, seeds: [0, 1, 2]}
  - {model: bert-large-cased, layers: [12, 16, 20], seeds: [0, 1, 2]}
  - {model: bert-base-cased, layers: [7]}
  - {model: gpt2, layers: [7]}
  - {model: smollm2-135m, layers: [20]}

analysis:
  formula: squared_distance ~ condition + linear_distance + (1 | matrix) + (1 | verb)
  reference: BareVP
  items: matrix
  # The paper's filter selects on the outcome, so it is a control here, and not the test.
  filter: false
  # The smallest effect that the paper claims: TP over vP, at its mean linear distance.
  smallest_effect: 0.05
  compare: [[EcmTP, BareVP], [PastCP, BareVP], [ModalCP, PastCP], [ModalCP, Control]]
  rotations: all
  unit_labels: {matrix: matrix verbs, verb: embedded verbs, agent: embedded subjects}

hypotheses:
  # The paper's three claims about one embedded clause.
  - name: A TP puts “What” farther from its verb than a bare vP does
    claim: EcmTP > BareVP
  - name: A CP puts “What” farther from its verb than a bare vP does
    claim: PastCP > BareVP
  - name: A CP puts “What” farther from its verb than a TP does
    claim: PastCP > EcmTP
  # The third again, with the same verb form and the same number of words in the complement.
  - name: A CP is farther than a TP with the same form of the verb
    claim: ModalCP > EcmTP
  # Within a matrix verb.
  - name: A CP is farther than a TP under the same matrix verb
    claim: BelieveCP > BelieveTP
  - name: A CP is farther than a bare vP under the same matrix verb
    claim: SeeCP > SeeVP
  # The same string of words, which is a CP only in theory.
  - name: Object control is farther than a TP with the same string of words
    claim: Control > EcmTP

quick: {per_cell: 1, cells: [length, matrix]}

notes:
  - >-
    The word lists and trees are model-written. The design, hypotheses, smallest effect and probes
    were fixed before any distance of these sentences was computed.
  - >-
    Matching. Every condition has the same subjects, of one to four words. "to" adds a word, so at
    one linear distance the subject of BareVP or PastCP is a word longer than that of EcmTP. The
    other five claims compare subjects of the same length.
  - >-
    Bare vP has only 11 matrix verbs, which is about all that English has. They limit what the
    claims about it can detect, and all mean perceiving or causing.
  - >-
    Doubly embedded questions are left to wh-complements. To match their length, a bare vP would
    need up to four more words in its subjects.
