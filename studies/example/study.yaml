title: Infinitival against finite complements

# One row per sentence, with its condition. Target words are marked as [name: word].
stimuli: stimuli.csv

# The words to measure, and how many edges apart they are in the dependency tree.
pairs:
  wh-verb: {words: [wh, verb], expected: 1}

# A probe for this model and layer ships with treeprobe, so nothing is trained.
probes:
  - {model: bert-base-cased, layers: [7]}

analysis:
  # The columns that were sampled. The verdicts generalise over them, by a model that follows.
  items: [item]
  # A model of your own, to be shown beside that one.
  formula: squared_distance ~ condition + (1 + condition | item)
  # true keeps only the sentences whose predicted tree has the expected path.
  filter: false

# What the theory predicts. The report opens with a verdict on each claim.
hypotheses:
  - name: A finite clause puts the wh-word farther from its verb
    claim: Finite > Infinitive

notes: The sentences are model-written.
