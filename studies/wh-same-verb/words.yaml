# All take "do".
subjects: [you, we, they, the teachers, the students, the new students, the clever women]

agents:
  - {nom: he, acc: him}
  - {nom: she, acc: her}
  - the man
  - the woman
  - the smart man
  - the brilliant teacher

verbs:
  [eat, drink, cook, bake, buy, sell, break, fix, build, paint, draw, write, lift, carry,
   throw, catch, push, pull, open, close, wash, clean, pour, steal, hide, drop]
