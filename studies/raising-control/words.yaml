subjects: [teacher, student, doctor, farmer, lawyer, singer, driver, manager]
predicates:
  - {verb: win, object: the game}
  - {verb: find, object: the key}
  - {verb: finish, object: the work}
  - {verb: follow, object: the rules}
  - {verb: keep, object: the money}
  - {verb: understand, object: the problem}
  - {verb: avoid, object: the crowd}
  - {verb: support, object: the plan}
  - {verb: remember, object: the name}
  - {verb: help, object: the children}
