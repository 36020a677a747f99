lists: words.yaml
text: "The [subject: {subject}] [matrix: {matrix}] to [verb: {predicate.verb}] {predicate.object}."
slots:
  subject: subjects
  matrix: [seemed, appeared, happened, tended, continued, ceased]
  predicate: predicates
