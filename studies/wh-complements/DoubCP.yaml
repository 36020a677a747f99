# What did you believe she thought he ate?
#
# One template per cell of the paper's Table 2. The wh-word is first and the verb is last,
# so a sentence of `length` words has a linear distance of length - 2.
lists: words.yaml
text: "[wh: What] did {subject.nom} believe {middle.nom} {matrix.past} {agent.nom} [verb: {verb.past}]?"
slots:
  subject: subjects
  matrix: [{base: think, past: thought}, {base: suspect, past: suspected}, {base: claim, past: claimed}]
  middle: subjects
  agent: subjects
  verb: verbs
distinct: [subject.head, middle.head, agent.head]
sample: {complete: verb, balance: [matrix, subject.head, agent.head], seed: 0}
templates:
  - {length: 8, sample: {size: 858}}
  - {length: 9, sample: {size: 858}}
  - {length: 10, sample: {size: 858}}
  - {length: 11, sample: {size: 858}}
  - {length: 12, sample: {size: 858}}
