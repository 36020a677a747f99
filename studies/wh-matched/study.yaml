title: Does a larger complement put a wh-word farther from its verb, with all else matched?
description: >-
  Kennedy's claim is that BERT's probe distance from "What" to the embedded verb grows from a vP to
  a TP to a CP, and more so in longer sentences. Here the two sides have the same matrix verb
  wherever English allows, the same name as their embedded subject, and the same form of the verb.
  Each claim is tested under three endings: no punctuation, a question mark, and an adjunct. A short
  sentence has 5 to 8 words between the two, and a long one 9 to 12.

# One item of each pair of structures, with the ending "question":
#   BareVP     What did young Paul watch Anna cut?          11 matrix verbs
#   EcmTP      What did Paul want Anna to cut?              15 others
#   HelpVP     What did young Paul help Anna cut?           the one verb that takes both
#   HelpTP     What did Paul help Anna to cut?
#   SeeVP      What did young Paul see Anna cut?            6 matrix verbs
#   SeeCP      What did Paul see Anna would cut?
#   BelieveTP  What did Paul believe Anna to have cut?      18 matrix verbs
#   BelieveCP  What did Paul believe Anna would have cut?
# The ending is "none" (cut), "question" (cut?) or "adjunct" (cut after lunch?).
# The span is "short" with 5 to 8 words between the targets, and "long" with 9 to 12.
stimuli: stimuli.csv
factors: [structure, ending, span]

pairs:
  wh-verb: {words: [wh, verb], expected: 1}

probes:
  # The primary analysis: the paper's recipe, layer and rank.
  - {model: bert-large-cased, layers: [17], treebank: ewt, rank: 1024, seeds: [0, 1, 2]}
  # These two learnt the same sentences, and differ only in the annotation scheme.
  - {model: bert-large-cased, layers: [17], treebank: gum-stanford, seeds: [0, 1, 2]}
  - {model: bert-large-cased, layers: [17], treebank: gum-ud, seeds: [0, 1, 2]}

# The sample is the 108 short items whose two sentences differ in one word, with no punctuation.
patching:
  swaps:
    - [BelieveTP & none & short, BelieveCP & none & short]
    - [BelieveCP & none & short, BelieveTP & none & short]
  sites: [wh, main, name, aux, have, verb]
  layers: [0, 2, 4, 6, 8, 10, 12, 14, 16]
  pair: [wh, verb]

analysis:
  items: [item, matrix, verb, agent, person]
  # The paper's filter selects on the outcome, so it is a control here, and not the test.
  filter: false
  smallest_effect: 0.05
  unit_labels:
    {matrix: matrix verbs, verb: embedded verbs, agent: embedded subjects, person: matrix subjects}
  # The differences that the report lists beside the claims. All pairs would be 1,128.
  compare:
    - [EcmTP & none & short, BareVP & none & short]
    - [EcmTP & none & long, BareVP & none & long]
    - [EcmTP & question & short, BareVP & question & short]
    - [EcmTP & question & long, BareVP & question & long]
    - [EcmTP & adjunct & short, BareVP & adjunct & short]
    - [EcmTP & adjunct & long, BareVP & adjunct & long]
    - [HelpTP & none & short, HelpVP & none & short]
    - [HelpTP & none & long, HelpVP & none & long]
    - [HelpTP & question & short, HelpVP & question & short]
    - [HelpTP & question & long, HelpVP & question & long]
    - [HelpTP & adjunct & short, HelpVP & adjunct & short]
    - [HelpTP & adjunct & long, HelpVP & adjunct & long]
    - [SeeCP & none & short, SeeVP & none & short]
    - [SeeCP & none & long, SeeVP & none & long]
    - [SeeCP & question & short, SeeVP & question & short]
    - [SeeCP & question & long, SeeVP & question & long]
    - [SeeCP & adjunct & short, SeeVP & adjunct & short]
    - [SeeCP & adjunct & long, SeeVP & adjunct & long]
    - [BelieveCP & none & short, BelieveTP & none & short]
    - [BelieveCP & none & long, BelieveTP & none & long]
    - [BelieveCP & question & short, BelieveTP & question & short]
    - [BelieveCP & question & long, BelieveTP & question & long]
    - [BelieveCP & adjunct & short, BelieveTP & adjunct & short]
    - [BelieveCP & adjunct & long, BelieveTP & adjunct & long]

figures:
  labels: {none: no punctuation, question: question mark}

# Each ending is one reading of the paper, so its eight claims are one family.
hypotheses:
  # With no punctuation.
  - name: A TP is farther than a bare vP, with 9 to 12 words between
    claim: EcmTP & long > BareVP & long
    for_each: {ending: [none]}
    family: none
  - name: A TP gains on a bare vP as the words between grow
    claim: (EcmTP & long - BareVP & long) > (EcmTP & short - BareVP & short)
    for_each: {ending: [none]}
    family: none
  - name: Under “help”, a TP is farther than a bare vP, with 9 to 12 words between
    claim: HelpTP & long > HelpVP & long
    for_each: {ending: [none]}
    family: none
  - name: Under “help”, a TP gains on a bare vP as the words between grow
    claim: (HelpTP & long - HelpVP & long) > (HelpTP & short - HelpVP & short)
    for_each: {ending: [none]}
    family: none
  - name: A CP is farther than a bare vP under the same verb
    claim: SeeCP > SeeVP
    for_each: {ending: [none]}
    family: none
  - name: A CP gains on a bare vP as the words between grow
    claim: (SeeCP & long - SeeVP & long) > (SeeCP & short - SeeVP & short)
    for_each: {ending: [none]}
    family: none
  - name: A CP is farther than a TP under the same verb
    claim: BelieveCP > BelieveTP
    for_each: {ending: [none]}
    family: none
  - name: Distance grows with the words between
    claim: long > short
    for_each: {ending: [none]}
    family: none
  # With "?" after the verb.
  - name: A TP is farther than a bare vP, with 9 to 12 words between
    claim: EcmTP & long > BareVP & long
    for_each: {ending: [question]}
    family: question
  - name: A TP gains on a bare vP as the words between grow
    claim: (EcmTP & long - BareVP & long) > (EcmTP & short - BareVP & short)
    for_each: {ending: [question]}
    family: question
  - name: Under “help”, a TP is farther than a bare vP, with 9 to 12 words between
    claim: HelpTP & long > HelpVP & long
    for_each: {ending: [question]}
    family: question
  - name: Under “help”, a TP gains on a bare vP as the words between grow
    claim: (HelpTP & long - HelpVP & long) > (HelpTP & short - HelpVP & short)
    for_each: {ending: [question]}
    family: question
  - name: A CP is farther than a bare vP under the same verb
    claim: SeeCP > SeeVP
    for_each: {ending: [question]}
    family: question
  - name: A CP gains on a bare vP as the words between grow
    claim: (SeeCP & long - SeeVP & long) > (SeeCP & short - SeeVP & short)
    for_each: {ending: [question]}
    family: question
  - name: A CP is farther than a TP under the same verb
    claim: BelieveCP > BelieveTP
    for_each: {ending: [question]}
    family: question
  - name: Distance grows with the words between
    claim: long > short
    for_each: {ending: [question]}
    family: question
  # With an adjunct and "?" after the verb.
  - name: A TP is farther than a bare vP, with 9 to 12 words between
    claim: EcmTP & long > BareVP & long
    for_each: {ending: [adjunct]}
    family: adjunct
  - name: A TP gains on a bare vP as the words between grow
    claim: (EcmTP & long - BareVP & long) > (EcmTP & short - BareVP & short)
    for_each: {ending: [adjunct]}
    family: adjunct
  - name: Under “help”, a TP is farther than a bare vP, with 9 to 12 words between
    claim: HelpTP & long > HelpVP & long
    for_each: {ending: [adjunct]}
    family: adjunct
  - name: Under “help”, a TP gains on a bare vP as the words between grow
    claim: (HelpTP & long - HelpVP & long) > (HelpTP & short - HelpVP & short)
    for_each: {ending: [adjunct]}
    family: adjunct
  - name: A CP is farther than a bare vP under the same verb
    claim: SeeCP > SeeVP
    for_each: {ending: [adjunct]}
    family: adjunct
  - name: A CP gains on a bare vP as the words between grow
    claim: (SeeCP & long - SeeVP & long) > (SeeCP & short - SeeVP & short)
    for_each: {ending: [adjunct]}
    family: adjunct
  - name: A CP is farther than a TP under the same verb
    claim: BelieveCP > BelieveTP
    for_each: {ending: [adjunct]}
    family: adjunct
  - name: Distance grows with the words between
    claim: long > short
    for_each: {ending: [adjunct]}
    family: adjunct
  # Whether the ending changes a difference.
  - name: A question mark changes CP − vP
    claim: (SeeCP & question - SeeVP & question) != (SeeCP & none - SeeVP & none)
    family: endings
  - name: An adjunct changes CP − vP
    claim: (SeeCP & adjunct - SeeVP & adjunct) != (SeeCP & none - SeeVP & none)
    family: endings
  - name: A question mark changes CP − TP
    claim: (BelieveCP & question - BelieveTP & question) != (BelieveCP & none - BelieveTP & none)
    family: endings
  - name: An adjunct changes CP − TP
    claim: (BelieveCP & adjunct - BelieveTP & adjunct) != (BelieveCP & none - BelieveTP & none)
    family: endings
  # Which word carries the difference between BelieveCP and BelieveTP?
  - name: Some word's vector carries the difference between a CP and a TP
    claim: effect != 0
    measure: patching
    family: patching
  - name: In the last layer before the probe's, the verb and “What” carry different amounts of it
    claim: verb != wh
    layer: 16
    family: patching

notes:
  - >-
    The word lists are model-written, and no speaker has judged the sentences. The design, claims,
    smallest effect and probes were fixed before any distance of these sentences was computed.
  - >-
    Before the run, the design check expected the study to detect 0.6 standard deviations for a CP
    against a TP, 0.7 for a CP against a vP, and 0.8 to 0.9 for a TP against a vP. For a gain with
    the words between, it expected 1.1 to 1.4.
  - >-
    The embedded verbs never change their form, so a finite clause needs an auxiliary. Without one,
    "see Anna cut" would be the bare vP's own string. That brings back a confound: a CP always has
    "would" before its verb, with that word's meaning, and a bare vP has nothing there.
  - >-
    "to" and "would" add a word. To keep the words between the targets equal, a bare vP has one more
    adjective in its matrix subject. BelieveTP and BelieveCP have the same subjects, and at least 6
    words between.
  - >-
    Only "help" takes both a bare infinitive and one with "to". Its claims are about that one verb,
    which may be a control verb. BareVP and EcmTP have many matrix verbs, but different ones.
    One item happens to be in both BareVP and SeeVP, which no claim sets against each other.
