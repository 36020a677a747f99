lists: words.yaml
text: "[wh: What] did {subject} {matrix} {agent.acc} to [verb: {verb.base}]?"
slots: {subject: subjects, matrix: control, agent: agents, verb: verbs}
# 7 sentences for each matrix verb at each length.
sample: {size: 168, balance: [matrix, verb]}
templates:
  - {length: 7, sample: {seed: 20}}
  - {length: 8, sample: {seed: 21}}
  - {length: 9, sample: {seed: 22}}
  - {length: 10, sample: {seed: 23}}
