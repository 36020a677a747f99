title: Subject-verb agreement across attractors
description: >-
  Hewitt and Manning's post shows four sentences in which a subject stays next to its verb in
  the probe's tree, however many nouns of the other number stand between them. This is the full
  design: 0 to 3 nouns between subject and verb, which are attractors or match the subject, with
  the verb agreeing or not.

conditions:
  Grammatical: {description: 0 to 3 nouns that match the subject}
  GrammaticalAttractors: {description: 1 to 3 nouns of the other number}
  Ungrammatical: {description: "the verb does not agree, and the nouns match the subject"}
  UngrammaticalAttractors: {description: the verb agrees with the attractors instead}

pairs:
  subject-verb: {words: [subject, verb], expected: 1}

surprisal: {models: gpt2, region: verb}

analysis:
  formula: >-
    squared_distance ~ condition * linear_distance + number
    + (1 | subject) + (1 | verb)
  follow_up: squared_distance ~ linear_distance + (1 | subject) + (1 | verb)
  # Whether the edge survives is part of the question, so no sentence is dropped for losing it.
  filter: false
  unit_labels: {first: first nouns, second: second nouns, third: third nouns}
  compare:
    - [GrammaticalAttractors, Grammatical]
    - [Ungrammatical, Grammatical]
    - [UngrammaticalAttractors, Ungrammatical]

notes: The word lists are model-written. Each noun between subject and verb adds three words.
