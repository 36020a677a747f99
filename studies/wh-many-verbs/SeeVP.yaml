lists: words.yaml
text: "[wh: What] did {subject} {matrix} {agent.acc} [verb: {verb.base}]?"
slots: {subject: subjects, matrix: bare_or_finite, agent: agents, verb: verbs}
# 12 sentences for each matrix verb at each length.
sample: {size: 72, balance: [matrix, verb]}
templates:
  - {length: 6, sample: {seed: 60}}
  - {length: 7, sample: {seed: 61}}
  - {length: 8, sample: {seed: 62}}
  - {length: 9, sample: {seed: 63}}
