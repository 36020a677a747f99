lists: words.yaml
text: "[wh: What] did {subject} {matrix} {agent.nom} [verb: {verb.past}]?"
slots: {subject: subjects, matrix: finite, agent: agents, verb: verbs}
# 6 sentences for each matrix verb at each length.
sample: {size: 168, balance: [matrix, verb]}
templates:
  - {length: 6, sample: {seed: 30}}
  - {length: 7, sample: {seed: 31}}
  - {length: 8, sample: {seed: 32}}
  - {length: 9, sample: {seed: 33}}
