# The subjects are those of Kennedy's Appendix A. The paper lists neither its embedded verbs
# nor its adverbs, so these two lists are model-written.

# `head` keeps one person from filling two roles ("I see me").
subjects:
  - {nom: you, acc: you, head: you}
  - {nom: I, acc: me, head: I}
  - {nom: she, acc: her, head: she}
  - {nom: he, acc: him, head: he}
  - {nom: they, acc: them, head: they}
  - {nom: the teacher, acc: the teacher, head: teacher}
  - {nom: the student, acc: the student, head: student}
  - {nom: the woman, acc: the woman, head: woman}
  - {nom: the man, acc: the man, head: man}
  - {nom: the people, acc: the people, head: people}
  - {nom: the brilliant teacher, acc: the brilliant teacher, head: teacher}
  - {nom: the new student, acc: the new student, head: student}
  - {nom: the clever woman, acc: the clever woman, head: woman}
  - {nom: the smart man, acc: the smart man, head: man}
  - {nom: the rowdy people, acc: the rowdy people, head: people}
  - {nom: the brilliant teacher's friend, acc: the brilliant teacher's friend, head: teacher}
  - {nom: the new student's friend, acc: the new student's friend, head: student}
  - {nom: the clever woman's friend, acc: the clever woman's friend, head: woman}
  - {nom: the smart man's friend, acc: the smart man's friend, head: man}
  - {nom: the rowdy people's friend, acc: the rowdy people's friend, head: people}

adverbs: [quickly, quietly, carefully]

verbs:
  - {base: eat, past: ate}
  - {base: drink, past: drank}
  - {base: cook, past: cooked}
  - {base: bake, past: baked}
  - {base: buy, past: bought}
  - {base: sell, past: sold}
  - {base: break, past: broke}
  - {base: fix, past: fixed}
  - {base: build, past: built}
  - {base: paint, past: painted}
  - {base: draw, past: drew}
  - {base: write, past: wrote}
  - {base: lift, past: lifted}
  - {base: carry, past: carried}
  - {base: throw, past: threw}
  - {base: catch, past: caught}
  - {base: push, past: pushed}
  - {base: pull, past: pulled}
  - {base: open, past: opened}
  - {base: close, past: closed}
  - {base: wash, past: washed}
  - {base: clean, past: cleaned}
  - {base: pour, past: poured}
  - {base: steal, past: stole}
  - {base: hide, past: hid}
  - {base: drop, past: dropped}
