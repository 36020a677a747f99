# The published suites that `studies` can name. The planner needs each one's conditions before it is
# downloaded.
syntaxgym:
  credit: SyntaxGym suites by Hu, Gauthier, Qian, Wilcox and Levy (2020); MIT licence
  url: https://raw.githubusercontent.com/cpllab/syntactic-generalization/43f1f86/test_suites/json
  files:
    center_embed.json:
      sha256: cc8b60e34eff4ec723a295d0378af07cceaf9bdccddd5a9508a1284e40d3390c
      conditions: [plaus, implaus]
    cleft.json:
      sha256: b6e19bedec743fc8af079638d145e4af224efa4d671e403d2d7ff4a395d10713
      conditions: [np_mismatch, np_match, vp_match, vp_mismatch]
    fgd-embed3.json:
      sha256: 35db2d0535f2b4f896157149b3aa625e5fd08694480b4978fcc31a34156462ba
      conditions: [what_gap, that_gap, what_no-gap, that_no-gap]
    fgd-embed4.json:
      sha256: 6933e47b9bc5e0635412bfa3dc89d44b34889e73f780f615ba6575dd069ab20b
      conditions: [what_gap, that_gap, what_no-gap, that_no-gap]
    fgd_hierarchy.json:
      sha256: ed5ddf73c04fc0bf577f6fcd4aef62b660b01c4fecb5b69216b1164128924693
      conditions: [what_nogap, that_nogap, what_subjgap, that_subjgap, what_matrixgap, that_matrixgap]
    fgd_object.json:
      sha256: 64045162cd8158f07bcf9efc9b2ba9ad60324009f71bae8d58bb9a841e72eee5
      conditions: [what_nogap, that_nogap, what_gap, that_gap]
    fgd_subject.json:
      sha256: bb641e69be1e4ad4d4077ceeb5fd86c87fcd1df69795b8654702bf7746386746
      conditions: [what_nogap, that_nogap, what_gap, that_gap]
    mvrr.json:
      sha256: 5201adc7f9019caffc0bc54ca2d71db601f187d5a0dce55df0e90fd5592b2581
      conditions: [reduced_ambig, unreduced_ambig, reduced_unambig, unreduced_unambig]
    nn-nv-rpl.json:
      sha256: 7b06181fe8aa7cc6d3c3a224485b3023be2be638ca2ae16ef2dc1ee2c74d4dec
      conditions: [nn_ambig, nn_unambig, nv_ambig, nv_unambig]
    npi_orc_any.json:
      sha256: 96f6bd4ab779633f4837132d2a17d89568e46b154a7052636da208ac360f7685
      conditions: [neg_pos, neg_neg, pos_pos, pos_neg]
    npi_orc_ever.json:
      sha256: 7c69bb7c2d01df8107a650703ab12dfb900a09afb2d8e9c54da8ac82eaefd99d
      conditions: [neg_pos, neg_neg, pos_pos, pos_neg]
    npi_src_any.json:
      sha256: 3ce002cc8a88beb0012dba511fff56edb60c58b5934275dbf4f8d36274505f75
      conditions: [neg_pos, neg_neg, pos_pos, pos_neg]
    npz_ambig.json:
      sha256: 2b46dd51f5985e62527e59e7f536656e28f462e33de9e3459cd635f73d5ca5e3
      conditions: [ambig_nocomma, unambig_nocomma, ambig_comma, unambig_comma]
    npz_ambig_mod.json:
      sha256: 3cac79834de52d9cc4ff9b3ab0c8c8160cd9d602f1be2e503b6b622a4a2a582a
      conditions: [ambig_nocomma, unambig_nocomma, ambig_comma, unambig_comma]
    npz_obj.json:
      sha256: 6852eddee888fce984dbe7734f90bfccd185e8b4d11affb8141434d5362b5cb6
      conditions: [no-obj_no-comma, obj_no-comma, no-obj_comma, obj_comma]
    number_orc.json:
      sha256: b5c96cb8ed8306cc2c90f3bb65a4ba1c4d27c004bdb34855bfc7ec2973c934ac
      conditions: [match_sing, mismatch_sing, match_plural, mismatch_plural]
    number_prep.json:
      sha256: 5c6a54fa244df2962b0700a2a6d6e03b8c0db8a1482cccfe64d16d01f8b3eeca
      conditions: [match_sing, mismatch_sing, match_plural, mismatch_plural]
    number_src.json:
      sha256: 8c3a1db336d275fe7d10dac418450f83fc40c5456e94beb3a547ce314753f6df
      conditions: [match_sing, mismatch_sing, match_plural, mismatch_plural]
    reflexive_orc_fem.json:
      sha256: d18ce6a3a970b1356721ed8415e400b89020b5e0d76a3017d6be28689404b7b7
      conditions: [match_sing, mismatch_sing, match_plural, mismatch_plural]
    reflexive_orc_masc.json:
      sha256: 03d31c93a4225e94decf38fe0c28cd01e869da2f209ae1ef7fb1d5c310323e7c
      conditions: [match_sing, mismatch_sing, match_plural, mismatch_plural]
    reflexive_prep_fem.json:
      sha256: e192369294f0780b1133349ec3d9a75532b0bce310ae50ddab9b2e2d394137e9
      conditions: [match_sing, mismatch_sing, match_plural, mismatch_plural]
    reflexive_src_fem.json:
      sha256: 4e821bfd260762d996a72989fa350e64802e4f22e2188c0d5f58abcce2160a58
      conditions: [match_sing, mismatch_sing, match_plural, mismatch_plural]
    reflexive_src_masc.json:
      sha256: 645ef6786dc63433c407de9d0085233df3b212579bef7b04f6e20493d37ec312
      conditions: [match_sing, mismatch_sing, match_plural, mismatch_plural]
    subordination.json:
      sha256: 065fc960d7346cd96f152c389c36816bf330b415661319e7dc6022ff610855b4
      conditions: [sub_no-matrix, no-sub_no-matrix, sub_matrix, no-sub_matrix]
    subordination_orc-orc.json:
      sha256: 91232f6eb5247b5fdccb399af642eb86411e099db2ba91b45b434401326a3497
      conditions: [sub_no-matrix, no-sub_no-matrix, sub_matrix, no-sub_matrix]
    subordination_pp-pp.json:
      sha256: e9eb380ba720048c4b6a503c23ccef2680db55bdd4093b41afb0d281ae0bb912
      conditions: [sub_no-matrix, no-sub_no-matrix, sub_matrix, no-sub_matrix]
blimp:
  credit: BLiMP, by Warstadt, Parrish, Liu, Mohananey, Peng, Wang and Bowman (2020); CC BY 4.0
  url: https://raw.githubusercontent.com/alexwarstadt/blimp/master/data
  files:
    distractor_agreement_relative_clause.jsonl:
      sha256: 854728b6db8f23f12583f7332b654835351eaedb50783e6f2a3bf6c101b8c422
      conditions: [good, bad]
    wh_vs_that_with_gap_long_distance.jsonl:
      sha256: 3cb19100d6384264e512801e96c20e172a3c0c7778276b80ed60c65e97b86ab5
      conditions: [good, bad]
