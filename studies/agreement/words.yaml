people:
  - {sg: chef, pl: chefs}
  - {sg: author, pl: authors}
  - {sg: pilot, pl: pilots}
  - {sg: farmer, pl: farmers}
  - {sg: teacher, pl: teachers}
  - {sg: senator, pl: senators}
  - {sg: guard, pl: guards}
  - {sg: painter, pl: painters}
places:
  - {sg: store, pl: stores}
  - {sg: house, pl: houses}
  - {sg: car, pl: cars}
  - {sg: bridge, pl: bridges}
  - {sg: garden, pl: gardens}
  - {sg: tower, pl: towers}
  - {sg: gate, pl: gates}
  - {sg: road, pl: roads}
verbs:
  - {pl: like, sg: likes}
  - {pl: know, sg: knows}
  - {pl: see, sg: sees}
  - {pl: need, sg: needs}
  - {pl: want, sg: wants}
  - {pl: love, sg: loves}
