lists: words.yaml
slots: {subject: people, first: places, second: places, third: places, verb: verbs}
distinct: [first, second, third]
sample: {size: 48, balance: [subject, verb]}
templates:
  - text: "The [subject: {subject.sg}] [verb: {verb.pl}] the food."
    covariates: {number: singular, attractors: 0}
  - text: "The [subject: {subject.pl}] [verb: {verb.sg}] the food."
    covariates: {number: plural, attractors: 0}
  - text: "The [subject: {subject.sg}] near the {first.sg} [verb: {verb.pl}] the food."
    covariates: {number: singular, attractors: 0}
  - text: "The [subject: {subject.pl}] near the {first.pl} [verb: {verb.sg}] the food."
    covariates: {number: plural, attractors: 0}
  - text: "The [subject: {subject.sg}] near the {first.sg} behind the {second.sg} [verb: {verb.pl}] the food."
    covariates: {number: singular, attractors: 0}
  - text: "The [subject: {subject.pl}] near the {first.pl} behind the {second.pl} [verb: {verb.sg}] the food."
    covariates: {number: plural, attractors: 0}
  - text: "The [subject: {subject.sg}] near the {first.sg} behind the {second.sg} by the {third.sg} [verb: {verb.pl}] the food."
    covariates: {number: singular, attractors: 0}
  - text: "The [subject: {subject.pl}] near the {first.pl} behind the {second.pl} by the {third.pl} [verb: {verb.sg}] the food."
    covariates: {number: plural, attractors: 0}
