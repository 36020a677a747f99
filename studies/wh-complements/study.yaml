title: Wh-questions over vP, TP and CP complements
description: >-
  Does BERT hold “What” farther from its verb when the verb's clause has more structure? Mary Katie
  Kennedy reports that the distance grows from a bare vP to a TP to a CP, though “What” depends
  directly on that verb in each. This study repeats the design of that paper.

# The trees are model-written. t is a trace or a lower copy.
conditions:
  BareVP:
    description: a bare vP under a perception verb
    predictors: {finite: no, clauses: 2}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v see] [VP [V t]
      [vP [DP him] [v' [v [verb: eat]] [VP [V t] [DP t]]]]]]]]]]]
  SingTP:
    description: one infinitival TP
    predictors: {finite: no, clauses: 2}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v want] [VP [V t]
      [TP [DP him] [T' [T to]
      [vP [DP t] [v' [v [verb: eat]] [VP [V t] [DP t]]]]]]]]]]]]]
  SingCP:
    description: one finite CP
    predictors: {finite: yes, clauses: 2}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v think] [VP [V t]
      [CP [DP t] [C' [C ∅]
      [TP [DP he] [T' [T PAST]
      [vP [DP t] [v' [v [verb: ate]] [VP [V t] [DP t]]]]]]]]]]]]]]]
  DoubTP:
    description: two infinitival TPs
    predictors: {finite: no, clauses: 3}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v expect] [VP [V t]
      [TP [DP her] [T' [T to]
      [vP [DP t] [v' [v want] [VP [V t]
      [TP [DP him] [T' [T to]
      [vP [DP t] [v' [v [verb: eat]] [VP [V t] [DP t]]]]]]]]]]]]]]]]]]
  DoubCP:
    description: two finite CPs
    predictors: {finite: yes, clauses: 3}
    tree: >-
      [CP [DP [wh: What]] [C' [C did]
      [TP [DP you] [T' [T t]
      [vP [DP t] [v' [v believe] [VP [V t]
      [CP [DP t] [C' [C ∅]
      [TP [DP she] [T' [T PAST]
      [vP [DP t] [v' [v thought] [VP [V t]
      [CP [DP t] [C' [C ∅]
      [TP [DP he] [T' [T PAST]
      [vP [DP t] [v' [v [verb: ate]] [VP [V t] [DP t]]]]]]]]]]]]]]]]]]]]]]

pairs:
  wh-verb: {words: [wh, verb], expected: 1}

probes:
  - {model: bert-large-cased, layers: [17], treebank: ewt, rank: 1024, seeds: [0]}
  # Sensitivity analyses. These ship too, and read the same vectors.
  - {model: bert-large-cased, layers: [17], treebank: ewt-questions, seeds: [0, 1, 2]}
  - {model: bert-large-cased, layers: [17], treebank: ewt-questions, loss: head, seeds: [0, 1, 2]}

analysis:
  # The paper's model, which is shown. The verdicts' model comes from the templates' slots.
  formula: squared_distance ~ condition * linear_distance + (1 + condition | verb)
  follow_up: squared_distance ~ linear_distance + (1 | verb)
  reference: BareVP
  items: matrix
  unit_labels:
    {subject: matrix subjects, matrix: matrix verbs, verb: embedded verbs,
     agent: embedded subjects, middle: middle subjects, adverb: adverbs}

# The paper's prediction: the more structure between the two words, the larger their distance.
hypotheses:
  - name: A TP puts “What” farther from its verb than a bare vP does
    claim: SingTP > BareVP
  - name: A CP puts “What” farther from its verb than a bare vP does
    claim: SingCP > BareVP
  - name: A CP puts “What” farther from its verb than a TP does
    claim: SingCP > SingTP
  - name: Two TPs put “What” farther from its verb than a bare vP does
    claim: DoubTP > BareVP
  - name: Two CPs put “What” farther from its verb than a bare vP does
    claim: DoubCP > BareVP

quick: {per_cell: 1, cells: [length, verb]}

published: published.yaml

notes:
  - >-
    The paper is Kennedy's "Evidence of Hierarchically-Complex Syntactic Structure Within BERT's
    Word Representations". On this page, "Squared probe distance, row by row" is its Figure 3, "The
    study's own formula" its Table 1, and "How often the probe finds the expected link" its Table 2.
  - >-
    Probe. The paper uses Hewitt and Manning's released probe, trained on the Penn Treebank in
    Stanford Dependencies. That treebank is licensed and the weights were not at hand, so this
    study's probe is trained by the same recipe on UD English EWT. The recipe is that of the
    original code, whose Adam epsilon is 1e-8; the paper describes it as 1e-2.
  - >-
    Layer. The study's layer is hidden_states[17], which the paper calls layer 16, because it
    counts BERT's 24 blocks from 0.
  - >-
    Tokenization. The probe and the stimuli use BERT's standard tokenizer and token type 0. The
    original code uses WordPiece alone, and token type 1.
  - >-
    Word lists. The stimuli are a reconstruction. The matrix verbs and subjects are those of
    Appendix A. The paper lists neither its 26 embedded verbs nor its adverbs, so ours are
    model-written, and which subjects meet in a sentence is a seeded, balanced draw. An adverb
    pads BareVP and SingCP at distances 9 and 10. A possessive such as "teacher's" is one word.
  - >-
    Punctuation. The paper does not say whether its sentences end in a question mark. Ours do;
    the model reads it, and the spanning tree leaves it out.
  - >-
    Counts. Table 2 gives 840 sentences for DoubCP at distance 6. Only 858 adds up to the
    paper's stated 18,252, so this study has 858. Linear distance counts the words between the
    targets, as Table 2 does; the paper's prose counts one more.
  - >-
    Model. The paper's prose calls the by-verb slopes uncorrelated, but its formula and Table 1
    have correlated ones, as here. Table 1's t and df headings are swapped; they are put right
    here. The paper gives no formula for its follow-up models; ours has a by-verb intercept. The
    verdicts, and the model behind them, are an addition.
