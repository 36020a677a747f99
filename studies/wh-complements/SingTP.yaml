# What did you want him to eat?
#
# One template per cell of the paper's Table 2. The wh-word is first and the verb is last,
# so a sentence of `length` words has a linear distance of length - 2.
lists: words.yaml
text: "[wh: What] did {subject.nom} {matrix} {agent.acc} to [verb: {verb.base}]?"
slots:
  subject: subjects
  matrix: [require, allow, want]
  agent: subjects
  verb: verbs
distinct: [subject.head, agent.head]
sample: {complete: verb, balance: [matrix, subject.head, agent.head], seed: 0}
templates:
  - {length: 7, sample: {size: 312}}
  - {length: 8, sample: {size: 312}}
  - {length: 9, sample: {size: 312}}
  - {length: 10, sample: {size: 624}}
  - {length: 11, sample: {size: 624}}
  - {length: 12, sample: {size: 624}}
