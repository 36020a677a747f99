lists: words.yaml
text: "[wh: What] do {subject} expect {agent.acc} to [verb: {verb}]?"
slots: {subject: subjects, agent: agents, verb: verbs}
sample: {size: 156, complete: verb, balance: [subject, agent]}
templates: [{length: 7}, {length: 8}, {length: 9}]
