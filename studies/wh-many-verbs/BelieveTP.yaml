lists: words.yaml
text: "[wh: What] did {subject} {matrix} {agent.acc} to have [verb: {verb.participle}]?"
slots: {subject: subjects, matrix: ecm_or_finite, agent: agents, verb: verbs}
# 8 sentences for each matrix verb at each length.
sample: {size: 144, balance: [matrix, verb]}
templates:
  - {length: 8, sample: {seed: 50}}
  - {length: 9, sample: {seed: 51}}
  - {length: 10, sample: {seed: 52}}
  - {length: 11, sample: {seed: 53}}
