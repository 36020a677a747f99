# Every list is model-written, and so is the judgement that each verb is grammatical in its frame.
# No verb was chosen or dropped by its distance or its surprisal.

# Perception verbs and causatives. English has hardly any more. "help" is left out, as it may be
# a control verb.
bare:
  [see, hear, watch, feel, notice, observe, overhear, witness, make, let, have]

# Exceptional case marking: each allows "V there to be", and an infinitive that names an event.
ecm:
  [want, expect, need, require, allow, permit, intend, mean, like, prefer, wish, desire, cause,
   hate, love]

# These allow "V there to be" too, and a finite clause. Most need a stative or perfect infinitive.
ecm_or_finite:
  [believe, assume, suppose, presume, know, find, judge, declare, prove, show, understand,
   report, imagine, suspect, acknowledge, reveal, discover, expect]

# Object control: the object is an argument of the verb, so none allows "V there to be".
control:
  [persuade, convince, tell, ask, urge, force, advise, encourage, instruct, beg, invite, remind,
   teach, command, compel, challenge, dare, hire, pressure, tempt, train, inspire, prompt, coax]

# Each allows a finite clause without "that", and a wh-word out of it.
finite:
  [think, believe, say, claim, suspect, assume, suppose, imagine, hope, guess, reckon, fear,
   figure, presume, insist, report, suggest, swear, decide, conclude, argue, maintain, admit,
   pretend, state, allege, declare, assert]

# The verbs of `bare` that also take a finite clause.
bare_or_finite:
  [see, hear, feel, notice, observe, overhear]

# Nine each of one to four words. They alone vary the linear distance, in every condition.
subjects:
  [you, Paul, Emma, James, Laura, Susan, Michael, Alice, Robert, the teacher, the student,
   the woman, the man, the doctor, the manager, the driver, the farmer, the nurse,
   the new teacher, the clever student, the young woman, the old man, the local doctor,
   the busy manager, the tired driver, the rich farmer, the kind nurse, the new French teacher,
   the clever young student, the tall young woman, the kind old man, the friendly local doctor,
   the busy new manager, the tired old driver, the rich young farmer, the kind new nurse]

# One word each, so the complement clause has the same length in every cell.
agents:
  - {nom: he, acc: him}
  - {nom: she, acc: her}
  - {nom: they, acc: them}
  - {nom: we, acc: us}
  - {nom: I, acc: me}
  - John
  - Mary
  - Tom
  - Anna
  - Peter
  - Sarah
  - David
  - Jane
  - Henry
  - Lucy
  - George
  - Kate
  - Daniel
  - Helen
  - Simon
  - Julia
  - Harry
  - Rachel
  - Adam

# Those of wh-complements.
verbs:
  - {base: eat, past: ate, participle: eaten}
  - {base: drink, past: drank, participle: drunk}
  - {base: cook, past: cooked, participle: cooked}
  - {base: bake, past: baked, participle: baked}
  - {base: buy, past: bought, participle: bought}
  - {base: sell, past: sold, participle: sold}
  - {base: break, past: broke, participle: broken}
  - {base: fix, past: fixed, participle: fixed}
  - {base: build, past: built, participle: built}
  - {base: paint, past: painted, participle: painted}
  - {base: draw, past: drew, participle: drawn}
  - {base: write, past: wrote, participle: written}
  - {base: lift, past: lifted, participle: lifted}
  - {base: carry, past: carried, participle: carried}
  - {base: throw, past: threw, participle: thrown}
  - {base: catch, past: caught, participle: caught}
  - {base: push, past: pushed, participle: pushed}
  - {base: pull, past: pulled, participle: pulled}
  - {base: open, past: opened, participle: opened}
  - {base: close, past: closed, participle: closed}
  - {base: wash, past: washed, participle: washed}
  - {base: clean, past: cleaned, participle: cleaned}
  - {base: pour, past: poured, participle: poured}
  - {base: steal, past: stole, participle: stolen}
  - {base: hide, past: hid, participle: hidden}
  - {base: drop, past: dropped, participle: dropped}
