lists: words.yaml
text: "The [subject: {subject}] [matrix: {matrix}] to [verb: {predicate.verb}] {predicate.object}."
slots:
  subject: subjects
  matrix: [tried, wanted, hoped, decided, promised, refused]
  predicate: predicates
