# What did you see him eat?
#
# One template per cell of the paper's Table 2. The wh-word is first and the verb is last,
# so a sentence of `length` words has a linear distance of length - 2.
lists: words.yaml
text: "[wh: What] did {subject.nom} {matrix} {agent.acc} [verb: {verb.base}]?"
slots:
  subject: subjects
  matrix: [see, hear, watch]
  agent: subjects
  adverb: adverbs
  verb: verbs
distinct: [subject.head, agent.head]
sample: {complete: verb, balance: [matrix, subject.head, agent.head], seed: 0}
templates:
  - {length: 6, sample: {size: 416}}
  - {length: 7, sample: {size: 832}}
  - {length: 8, sample: {size: 728}}
  - {length: 9, sample: {size: 728}}
  - {length: 10, sample: {size: 728}}
  # The two longest cells are padded with an adverb.
  - length: 11
    sample: {size: 728}
    text: "[wh: What] did {subject.nom} {matrix} {agent.acc} {adverb} [verb: {verb.base}]?"
  - length: 12
    sample: {size: 728}
    text: "[wh: What] did {subject.nom} {matrix} {agent.acc} {adverb} [verb: {verb.base}]?"
