lists: words.yaml
text: "[wh: What] did {subject} {matrix} {agent.acc} [verb: {verb.base}]?"
slots: {subject: subjects, matrix: bare, agent: agents, verb: verbs}
# 16 sentences for each matrix verb at each length.
sample: {size: 176, balance: [matrix, verb]}
templates:
  - {length: 6, sample: {seed: 0}}
  - {length: 7, sample: {seed: 1}}
  - {length: 8, sample: {seed: 2}}
  - {length: 9, sample: {seed: 3}}
