lists: words.yaml
text: "[wh: What] did {subject} {matrix} {agent.acc} to [verb: {verb.base}]?"
slots: {subject: subjects, matrix: ecm, agent: agents, verb: verbs}
# 12 sentences for each matrix verb at each length.
sample: {size: 180, balance: [matrix, verb]}
templates:
  - {length: 7, sample: {seed: 10}}
  - {length: 8, sample: {seed: 11}}
  - {length: 9, sample: {seed: 12}}
  - {length: 10, sample: {seed: 13}}
