lists: words.yaml
text: "[wh: What] did {subject} {matrix} {agent.nom} would [verb: {verb.base}]?"
slots: {subject: subjects, matrix: finite, agent: agents, verb: verbs}
# 6 sentences for each matrix verb at each length.
sample: {size: 168, balance: [matrix, verb]}
templates:
  - {length: 7, sample: {seed: 40}}
  - {length: 8, sample: {seed: 41}}
  - {length: 9, sample: {seed: 42}}
  - {length: 10, sample: {seed: 43}}
