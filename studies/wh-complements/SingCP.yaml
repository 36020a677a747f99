# What did you think he ate?
#
# One template per cell of the paper's Table 2. The wh-word is first and the verb is last,
# so a sentence of `length` words has a linear distance of length - 2.
lists: words.yaml
text: "[wh: What] did {subject.nom} {matrix} {agent.nom} [verb: {verb.past}]?"
slots:
  subject: subjects
  matrix: [think, suspect, claim]
  agent: subjects
  adverb: adverbs
  verb: verbs
distinct: [subject.head, agent.head]
sample: {complete: verb, balance: [matrix, subject.head, agent.head], seed: 0}
templates:
  - {length: 6, sample: {size: 520}}
  - {length: 7, sample: {size: 520}}
  - {length: 8, sample: {size: 624}}
  - {length: 9, sample: {size: 624}}
  - {length: 10, sample: {size: 624}}
  # The two longest cells are padded with an adverb.
  - length: 11
    sample: {size: 624}
    text: "[wh: What] did {subject.nom} {matrix} {agent.nom} {adverb} [verb: {verb.past}]?"
  - length: 12
    sample: {size: 624}
    text: "[wh: What] did {subject.nom} {matrix} {agent.nom} {adverb} [verb: {verb.past}]?"
