# The same sentences in two annotation schemes, split as the corpus splits them. The genres whose
# texts are for non-commercial use only are left out.
treebanks:
  gum-stanford:
    language: en
    credit: >-
      GUM 5.1 in Stanford Dependencies, by Zeldes (2017) and the annotators whom its licence names;
      annotations CC BY 4.0, texts CC BY or CC BY-SA
    train:
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_art.conll10
        sha256: 8637079a58b7ac34aa3e35810951c0d166f97fb0d0d651e294079c55b0051af4
        words: 734
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_census.conll10
        sha256: 1521ea6069b69e36a26ac75f385a19fc34251cb96b7c9c1a10154ad6e211e106
        words: 1036
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_epistemic.conll10
        sha256: ed3ab5ae6b6edca136cef4e47e2885d12f354bc8d67319821345e1e205183519
        words: 1055
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_games.conll10
        sha256: a8e7a744bbd390dc58454f5e2f3afe67b5cbd7cb20346b21e651b576b6baca61
        words: 934
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_implicature.conll10
        sha256: 803b846420c63c5a51d4eff18e1adca77782a4b28e0a972ec5a9dbd2fda9b92c
        words: 807
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_lighting.conll10
        sha256: f1791a195c2387ed63798a4a21c3747a4ccc74baefdb418df70ee6819369f806
        words: 781
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_replication.conll10
        sha256: c2856ccc15203de0f210b15eec21a1fbc5b7fb04c09460a38f13092af954f164
        words: 1036
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_thrones.conll10
        sha256: 7f79a8d15f2c33227ae90dcaa1bebb369a0188fe5c48919713519d43e5ea8648
        words: 898
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_bernoulli.conll10
        sha256: ff53244d2ec0f11aa522f5c87b47c5ab807704fc82d1706c96b2ccbc65963585
        words: 1034
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_enfant.conll10
        sha256: 206934818dc4eb5973c97657aec7f8bde67e7fc08c822cb6637581b04e54c725
        words: 672
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_galois.conll10
        sha256: 6abfae435c7ccecc930e364d9f88b516bf07bdccd4a7ca785da17a56412ff907
        words: 1231
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_gordon.conll10
        sha256: 230db330389d6df67d7ce6b79f92a90ac60390a19dc77e991181bf695882980e
        words: 992
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_hadid.conll10
        sha256: e194b1847f3c0e6be98a4e41176376d3c27f77d2c5ec16346e927695c3ee1d3d
        words: 551
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_higuchi.conll10
        sha256: 5bc20c4de5ebfb8b1c7d4405d069c4d5654720fff6cc971bafa8571f94dec747
        words: 938
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_holt.conll10
        sha256: 39ca93d686a598fa4a5890cf648a4a922d2c19fe9331f47c73222850f4fd59ee
        words: 1024
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_nida.conll10
        sha256: 9475e0b9b9aac0e64c5b30b9dc57dcaa87df71ab57b2096508be357caa4bf9c7
        words: 960
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_theodorus.conll10
        sha256: 72ab6942c3fa7637a46edfe838c79e8472d1029bdbcd332f28eef33384296c40
        words: 796
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_ants.conll10
        sha256: f0a3a98d47315b6dd41739d9d2efcef33f62a635ede46f4d29e35bc0e99b49dc
        words: 1039
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_brotherhood.conll10
        sha256: a00801136d160b509272f229c41198967d99092d1b91d38f7f4b12b0e2ed3a8f
        words: 521
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_chomsky.conll10
        sha256: 592026b3f1a617a4242d861890ea9205c42f1772efb0e2c528a4454286537a82
        words: 1107
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_cocktail.conll10
        sha256: 2c082c68d247596bb20efa2b8a95cc3402d4dbc5eb0d6a6c5bab1b9f88d44724
        words: 1027
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_daly.conll10
        sha256: f1fb5b11bb7ed1a4be705f330bcda1ec29ec92a04408758ec9cffb638b877b7a
        words: 1131
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_dungeon.conll10
        sha256: 89533d6055cf2d41750c76931da9f6e1cb1ab143a58b05f41558e74f5e58aa9b
        words: 1034
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_herrick.conll10
        sha256: 40878f8aea3edade1380e09bdd02997cc8efba0ea450f28c13eabe6dd91f34c2
        words: 1295
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_licen.conll10
        sha256: 20487389da22b11f02d887d1c91583acb3e6380bc8a3ef82305b007dabfb20ca
        words: 657
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_mckenzie.conll10
        sha256: 17f13545949e0356b510b88bae85e299f32facd22c58b6df54ca798916b8dbb6
        words: 570
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_messina.conll10
        sha256: 6b0ba08c7feeeac88e84acf41525433b03c2767acca55a79277eb2e544cc9d74
        words: 1153
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_onion.conll10
        sha256: b9a45af43fc1e030d66b0b3be81c092775d9d892d9733a05ba85b7371825d471
        words: 1182
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_shalev.conll10
        sha256: 5443229f85b6648c86ded12c7fcb0fa1fbf3856f7fa7c1a45bd07e6f7e5455c7
        words: 1155
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_stardust.conll10
        sha256: 59dc527bfd18bf853deaea4cb69870f22ef30799d2a5ac4f2acf78a358294f3e
        words: 1058
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_asylum.conll10
        sha256: 7c06a7545ae96bd2f9fd4ef3de086b59fe458d11fc653bf4b4c311a833ced4f4
        words: 371
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_clock.conll10
        sha256: 474f029f319f5cd3030e27e2228a7f89d75db93911a325b0b1fef8f19c55758c
        words: 671
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_crane.conll10
        sha256: e33a8dde0bc306a05c2e681cadb816daa2b0a3fe8ef5b96f86387c85155bf1e6
        words: 283
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_election.conll10
        sha256: db55b6656942e9fb5d90c17895ab174be70ef3a8832bfe3f4c1eeede686f1b37
        words: 995
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_flag.conll10
        sha256: d7136da81927485582a4ec21e3d1d2c57e026c2e5c94e2aa2d210b6265bd58d3
        words: 419
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_hackers.conll10
        sha256: 4ab98602bd2b859ea27c6d9411f35116cc61389324a81d1160af7b7ef019c106
        words: 694
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_ie9.conll10
        sha256: b93e980ba590efb0641a865d82e8c4ff370af81febd6f820a373c096c7b7156c
        words: 479
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_imprisoned.conll10
        sha256: 363fa3ffd9664c7933d7fa5786fd10926acb955354b60071b72744c033f72dfd
        words: 453
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_korea.conll10
        sha256: 514d9946d47af8a641f579852c18d1d574d3ea17c323d5c08707146116d82a24
        words: 416
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_lanterns.conll10
        sha256: d6f0142bae356565cf3dacd067d2b535d382377625e5e2b2bc7da91e15b991b1
        words: 566
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_stampede.conll10
        sha256: e1785289e1fb84e19e6daa3778d09dde949a5c371c1a156ff0233da65fce13da
        words: 250
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_taxes.conll10
        sha256: e71af1ffa57b7dfc52871b97f1365dd5d1782169487269c943ab0d69080ebb57
        words: 647
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_warhol.conll10
        sha256: 344c82e7b7c97f39f1f6cd2a19ff4533b5f7151cc93cfe25a6b63ed95721210d
        words: 1866
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_warming.conll10
        sha256: 15c5426f5ebc1b454cc0793f673ea79bf532fbff3dfd68303d5cae25ccd0f52a
        words: 606
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_worship.conll10
        sha256: dd3f0a1b18a99bd5cd4d2c74b056dae7b48930dcab56a1d6e8f5a42b84867026
        words: 165
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_chatham.conll10
        sha256: 36e30030153ba7e8de9326f177d773a678d2cb9315362c0998d26cb50d2646e4
        words: 1108
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_cleveland.conll10
        sha256: 1b4667f8a2388938d01a83815ad6379489868585b9242cf21ef3349d304cb66a
        words: 637
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_cuba.conll10
        sha256: 3fce18e1b3e627c0755ca82869b2c559e107206ce4c36b6de9a26a31ffa34842
        words: 810
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_fortlee.conll10
        sha256: 3272200d13988bd7fc5e644b3c9c06d5832467611021761373c85b3dd48e97e2
        words: 1130
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_guadeloupe.conll10
        sha256: c4783355bc2c89148a8a3e3ce5e980f42fde3b5b3ba4c2f77d936487543f5291
        words: 796
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_lodz.conll10
        sha256: c4b8f62b8f4c4a63ac0d3c078f57ff91f3622d0d1f35ccfc65436112e1fb0beb
        words: 862
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_merida.conll10
        sha256: e1b5e397eaf463ee95f026dc9a45ba6848ddf7cde37e43b57a80b34deb733c52
        words: 633
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_phoenix.conll10
        sha256: 0b8f4e697c84cd7a42e057fb7718b73139a57734f184b6d76b8f1c287e45c446
        words: 881
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_socotra.conll10
        sha256: 91655eb65b5d4232211e348780307e6d37ca9e3353bbdd5da452e691fd3d3843
        words: 896
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_tulsa.conll10
        sha256: 14329cd7668ab1af922460ad67e16fbd6750cfbb43857963c7bc7aa273525634
        words: 1293
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_york.conll10
        sha256: 120b4acc009b002dcd7ca425ad74e8ba0f31a479b5094f1932ad3cea57d6b3cd
        words: 721
    dev:
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_exposure.conll10
        sha256: 89dc8fb7854960fa94f8f5bf6c23d48ca16d414e4a4c3862c58bdf803d4e7fb4
        words: 949
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_librarians.conll10
        sha256: 1bd0a8bed7f3489127dc8d431e902242a26e9fce78c821746fe5ea45e029e2f1
        words: 804
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_byron.conll10
        sha256: 289a7e7349bf30f9bdd70271f3a11848aa0504d9e9f39c08ea19015d24568194
        words: 744
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_emperor.conll10
        sha256: a730ab53a86a7f92fcac6d40552bfa8ac6f894261b5ddba9f36eaaa6cb298ba1
        words: 947
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_cyclone.conll10
        sha256: e8608ead4dc6cfac9fd955a7c7661f99355ae6b513bf832208cdcd63970f7d5e
        words: 859
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_gaming.conll10
        sha256: c3d80a28315906ab20f1928f5042b3506af7fc323c88c04a4b3c83569be63696
        words: 717
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_peres.conll10
        sha256: fe2023057f4089285f8ed47e176c6a408b5a379310738dcb9713cb140ad59dcf
        words: 1022
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_defector.conll10
        sha256: 4b06f6654d472552440f0b3a4832c1efa97f58c45c4d8bc119de18fa74952ed5
        words: 897
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_homeopathic.conll10
        sha256: bd13fc0b81a69d5ba9069be24e00ee59af1b4f5544a4b7a72991d802eed8d9dc
        words: 641
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_iodine.conll10
        sha256: 7b5ddbdd058014c3310b97700e78cb6448ab0d51bf3f44772b35b44383dd2d99
        words: 1067
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_athens.conll10
        sha256: dd8435a299d46f32e70f7cc24a1b97a47a819bdccf1438b3f746f80a94d1a95f
        words: 1017
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_coron.conll10
        sha256: d5bab2cc6163b62b4860b840a72051e8208624e2706e669b35626006248be28c
        words: 582
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_isfahan.conll10
        sha256: 41ea2728f429cafbe852f7eb2c0d3a8be8ed9c3fae036cd9a4b127cd13b27746
        words: 987
    test:
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_discrimination.conll10
        sha256: 1c6882fcfa8f220a06f7e7b96a7e749b0533e75c9b78643cc7ea884d4e4ba33f
        words: 1033
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_academic_eegimaa.conll10
        sha256: 21bc6b3024a6a8cd8c1ace311f7e405b850abc788196bcc5d8865cd2bf6ef6bb
        words: 899
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_dvorak.conll10
        sha256: 231e0d5880ce3429cc105b14a9c3b18271f685818ec7ce9af36d33d242198437
        words: 692
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_bio_jespersen.conll10
        sha256: 7d6c8ccb556882d460a82c278d0c8ac7ff720fedb7d5268a215817d5ed9780b6
        words: 981
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_hill.conll10
        sha256: 920ac40e2a780009d23778271d66804bcaf752fbfedae573f3ee4003e7368094
        words: 805
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_libertarian.conll10
        sha256: 8ffadb06171f800b4355f3915638749e664d74c2543457a4d3dc922a7d1a5679
        words: 830
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_interview_mcguire.conll10
        sha256: 1931f694f0544c845bf5c1feb0e2d23af1976c4c682e10843273f33ac88b4453
        words: 875
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_expo.conll10
        sha256: d96e2fac91fce25bd6482ee184cce0a567075c76771065e6271722871b91fe88
        words: 751
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_nasa.conll10
        sha256: 192c24342a78f7712fa00693e80d0aa4b8fe57ae079075b0d4b80ed004363a21
        words: 1240
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_news_sensitive.conll10
        sha256: c69e51a6109bce73630805aa8550bd4f3f9cb89b68d8f755374981d685a67cbf
        words: 615
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_oakland.conll10
        sha256: 836f7af73d45a1e2324ced85dca3ec114bb47762370607424402caae21bcd0cf
        words: 1079
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_thailand.conll10
        sha256: f4a5d9dfededf525abb31ba32db53f463e7a47cb6158330b1d92d06ebfc69cb1
        words: 902
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/stanford/GUM_voyage_vavau.conll10
        sha256: 2d33bd66758b49e2b8a959dbbe22b90a8deaab96e67b5a943746c786ef786698
        words: 621
  gum-ud:
    language: en
    credit: >-
      GUM 5.1 in Universal Dependencies, by Zeldes (2017) and the annotators whom its licence names;
      annotations CC BY 4.0, texts CC BY or CC BY-SA
    train:
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_art.conllu
        sha256: aa2e6db9700844fc14921370a9570a1ff9b7b0ae265e46f0432e6ebd27e43b47
        words: 734
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_census.conllu
        sha256: 1775dab2b5fc5df1e7dec7dabe4320bbc36ee44558f50c4b6bb259daa78734e8
        words: 1036
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_epistemic.conllu
        sha256: 916fcfecbc47f757ea4dfb75f48fcfc48b9f3272dd55b39f73526a7a7aee41a8
        words: 1055
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_games.conllu
        sha256: b7f8624a43c8ba3e35ad83d75084f1ffcac1ff66a89800993da2cdef10dbcb69
        words: 934
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_implicature.conllu
        sha256: 0fccdea1ac2c9e10e510bb554a86e2b10ae279af699072bf1a6595f02f08e0bc
        words: 807
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_lighting.conllu
        sha256: 7b4265acd4b5f166e667072c8f3a42f0e392827e02cb7719218b7e00f11f4ac0
        words: 781
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_replication.conllu
        sha256: 6b205580ca193976236683fefc24a386d4717db0ee1e379e454cff656005b4d5
        words: 1036
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_thrones.conllu
        sha256: 74816cb4cda144eb61256c39f6055f33a0986284390b4c1ec473df11a0fe0cd2
        words: 898
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_bernoulli.conllu
        sha256: b71ef6e082c512deb8c381ece27396ab88f097a59eca3f92a8e05c22b106d9aa
        words: 1034
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_enfant.conllu
        sha256: f11221fc82dcc1cff28d465dec5ffb44643067221bbbd91cfd3a6bd10a01a504
        words: 672
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_galois.conllu
        sha256: 462edc5b8e9fbd5af5f1850b3fe5c0084f0ae4c071f61cd23b9ebd93de572d2d
        words: 1231
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_gordon.conllu
        sha256: 58acff81bb26c56303e0698995b490765a595adc76fd735d7f40a5cf179724ab
        words: 992
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_hadid.conllu
        sha256: 5dd521e94abfc5fcbe69d6a1ed5cfbcafc805ae4ebd4d0b4e72caaa91c9a9cb6
        words: 551
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_higuchi.conllu
        sha256: 4758e67c05207577f22e7d4b877fd8be33aa30e17c1c27a5e60325ed7b4d3aca
        words: 938
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_holt.conllu
        sha256: 0b84d433dc1ad3feff04a8796152912f84d15db3bdc56609d7ba7c3c7b3475f6
        words: 1024
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_nida.conllu
        sha256: ece4754b255ef3e76c7e7647734198d003e8ea43215e098d76abee33c81579c5
        words: 960
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_theodorus.conllu
        sha256: e414fd30241c2c775f9383ab165f761dc60e7dc788f7fa586b2410e855b32cdd
        words: 796
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_ants.conllu
        sha256: a4f5be34ba9f1131d7b595190028755174700eefb51a24cd736cc7ec2da1a3cc
        words: 1039
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_brotherhood.conllu
        sha256: 9417e0329bf5d657fb6ace25d18d30635dc1798b39d28396920a2da9d8092609
        words: 521
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_chomsky.conllu
        sha256: b3de3770f9f1e5517fadfda4b6a2cbdfacfd085a5d6675dc53ef722dfeef7636
        words: 1107
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_cocktail.conllu
        sha256: 6bc60ca18027b3672d96e038f01de5e2e8eced37b863506025242380039534c2
        words: 1027
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_daly.conllu
        sha256: c9118b7d4b444451fb1895e540d923656da073fb97238662f6d4967a232d553b
        words: 1131
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_dungeon.conllu
        sha256: 624763d4e60f8959053815555a93707d1a8a25d5876bceb5412a548c2766d33a
        words: 1034
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_herrick.conllu
        sha256: 575de8d210c464c3663bede29d3c8d7d692b2b69b4929fdfb284c03bf66cf0ee
        words: 1295
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_licen.conllu
        sha256: 3221da27a1f4d9b86b28a4d2b7b0ff835cfff0d4433a93f95e08f13bbfbc78c2
        words: 657
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_mckenzie.conllu
        sha256: d320329727ba198c07c26727605613639e65c591fc6f16f3a0248375031165f0
        words: 570
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_messina.conllu
        sha256: bd74913192587bd0bb425e8eebb5255b1b76b5cfcdbe6378506614975fb73a50
        words: 1153
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_onion.conllu
        sha256: ee13489563fa88133079679edd99a549e415eaa5869943083199df7d823fe747
        words: 1182
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_shalev.conllu
        sha256: 81219d408bc1c5eb8a831d2ffba29fbe09c08eccdbe793066c84feca0827a602
        words: 1155
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_stardust.conllu
        sha256: 04bd713eff96328e98b9bb89b6fe3942550d351266e24ab16032cefef6df1537
        words: 1058
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_asylum.conllu
        sha256: cfbf5720293f5044c354a8c6fae6e2f530b41580a3729666ce0cd4cddc2d22bd
        words: 371
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_clock.conllu
        sha256: e3ab125408ed498a11e8959f3e8acbb4cb00bbeeb512ac29cd0cf02f889c554d
        words: 671
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_crane.conllu
        sha256: 60d67a467649ad81564f62b8fd9590a857a6691f53847895816bc8b4fba01b4e
        words: 283
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_election.conllu
        sha256: f89ebc3ea35f09eead99cafd42a1dba4e544dc63fe1c6ed6f4f139837d4e9ede
        words: 995
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_flag.conllu
        sha256: c47f091f9d9a92f1ef47acf0f4d1c3e96471741749ee376081253061ec7aab3a
        words: 419
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_hackers.conllu
        sha256: 8841325d1b31e4a968450f1b0dc8f3d9413818839e4a35dc9102feec3cd2f4fc
        words: 694
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_ie9.conllu
        sha256: aea63ebdc7eb16f3731acce7b4cdd6f7506526c662afba9afe3134ebea67c16c
        words: 479
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_imprisoned.conllu
        sha256: c5c8ae57f563caa30d954bf26800b463e69ebb681d35b9a0f4614980fb579b07
        words: 453
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_korea.conllu
        sha256: f5d9fd5d4dfc5259407d98fbb7a83fe4e86de292e85f765df86f6ddc3e78174b
        words: 416
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_lanterns.conllu
        sha256: 515b3b75233e7f471857d6adc725d8424b194cedc8973d1810900a5683fac272
        words: 566
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_stampede.conllu
        sha256: 7a623df07b5cd7cfc76a4e7cd953afb93edbd00a4deef7363954242b8e6ec9e2
        words: 250
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_taxes.conllu
        sha256: 73de0dc9ff68920f6762d08f2f86080441a14c7aee654f216ad622f2e6af0333
        words: 647
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_warhol.conllu
        sha256: 2ae24be97bb061d9fd17b1fe5b9abe443af0dd8256a76ca68f448565d21f686a
        words: 1866
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_warming.conllu
        sha256: 0e4ed122224e9352438ffe366a3c05cf0cab5d75c827f0b6194c4a7a33644468
        words: 606
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_worship.conllu
        sha256: 37e4eb7e7cfd0d829110ee67a6a219c9c4c3ced4c5170864a6e640e63ddb532d
        words: 165
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_chatham.conllu
        sha256: 0db6874d6eca7743cb25fd9cdb760821ea2fd479f434823d2e7c70f8e19a882c
        words: 1108
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_cleveland.conllu
        sha256: 9619e11674f4a4b21b9e0de24ea0c313b8dc7b849e4ff0cd7b8557f0bcec6ac3
        words: 637
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_cuba.conllu
        sha256: 0a370dab402906ace9f23aeb1793017698c337bf681ea53c13913b2c8d92fa2d
        words: 810
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_fortlee.conllu
        sha256: 2c6ffb3624f3a6ba7f21792677bf9905c3f80e05ab3d3cbeead0f30fefb7d50d
        words: 1130
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_guadeloupe.conllu
        sha256: 4f0dbcd53c605a10cb1c801f15ff6576246c2e8da4d0bcc004e4390d5b8915dd
        words: 796
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_lodz.conllu
        sha256: 227697a64cb7e130ffd2ecf95490cd7c6e645f4d0d92f8806f5fd8daccba0e3c
        words: 862
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_merida.conllu
        sha256: 6729be939fd051e17ca799660385fb93c4da38c2d08d7d54c7897dec207de6dc
        words: 633
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_phoenix.conllu
        sha256: 625eea003541e512cbf488a7bf65021fc603a028aee1f7d92e296efae6cbcc7c
        words: 881
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_socotra.conllu
        sha256: 5a3c74a87d3abf80ba9df90eead4d6a06ff12c2ecb6119f5a57fb66ffbcb3e62
        words: 896
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_tulsa.conllu
        sha256: 397682f552bd39cc81c9388ca3f5d4c58c665bae75732f002fcda77741b6ffab
        words: 1293
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_york.conllu
        sha256: 79f16491943fa8a843039d401bf435b2b08bd478e46ae7efaa723c76ad4ac308
        words: 721
    dev:
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_exposure.conllu
        sha256: 671320e55b72a27d2cc18040cb45e9511ca441d56787e380b773e0a64b124fcb
        words: 949
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_librarians.conllu
        sha256: 7306335a07919f422b03a94651913e056ede93b905a753822e60041223c038b0
        words: 804
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_byron.conllu
        sha256: a88e9bd247ba69db116af9d13c8cdfda2d8394679ea459eccf283d0109da0b3e
        words: 744
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_emperor.conllu
        sha256: c2fe14a81cef104e1f9f53a1c52cc2707a2fc5e6390f11357b150543e26f9c4b
        words: 947
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_cyclone.conllu
        sha256: 678de08b87ee449e4a7893ce40813d6b4de550f33c14671ae6fefabbf8cfbec5
        words: 859
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_gaming.conllu
        sha256: 33e638cbbaa9eb169dd7500a1ee024c0e7ed3778ef45cf44ccce338619143b6a
        words: 717
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_peres.conllu
        sha256: 24540482dc4eb702cf6657a2508f49d216fd6349c30b8b494a8441369c1ab458
        words: 1022
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_defector.conllu
        sha256: 1b1f0f438cb0d0bbfb137d559c7021c534cc3de966723bd2f0467d88f1407ff0
        words: 897
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_homeopathic.conllu
        sha256: 7e2466288ac1c4bc75a81a0444d8387a88c45bccddde713f4e4ebd21981e3470
        words: 641
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_iodine.conllu
        sha256: 833fb13bd5067090ed22c7dc2e6df85d9406bbd464f5e10839e9d003f1dec1c8
        words: 1067
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_athens.conllu
        sha256: c0faa04d9aa1f3d3554a521ed1972df9f20913face2eb63f6468e8d54fe3848b
        words: 1017
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_coron.conllu
        sha256: 9c40a4e35f515574188e6a9858b4ce3fbcbcf63673fbdfcbed4b55dcc41e9989
        words: 582
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_isfahan.conllu
        sha256: a7a52781a8c1176b8b3c1f08772f358c0760f9fc5e7a7891fe4c398bfcb4e222
        words: 987
    test:
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_discrimination.conllu
        sha256: 95fa05a068561cda6513a1e0e9c5197d6d0e02e1e619e2c35e7663c85145e19e
        words: 1033
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_academic_eegimaa.conllu
        sha256: f6a373f195946000337f37cc8b92302d8224259ad286512c3adbb7680d9f98b8
        words: 899
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_dvorak.conllu
        sha256: 51559fdb95f40dae7fee3b6f56560f7eb95b381a440641cb0c1f7af1e55b6d81
        words: 692
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_bio_jespersen.conllu
        sha256: c9726075f90f34992d6578ced973b9b8bef308d8c72d0ed2c2c71c9957b83e2c
        words: 981
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_hill.conllu
        sha256: 492ad7d07f16c5d0883d1fc08a7b739f149acd3d3f1860d9061557d184faba3c
        words: 805
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_libertarian.conllu
        sha256: 48f6bbd337c23a1a58c2b04a821ce24be140202afda358861b7c7862605961f0
        words: 830
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_interview_mcguire.conllu
        sha256: eb72bfecc5996d480bc8a73c43801ba9bd3ef2561a0f773a97525211868b6938
        words: 875
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_expo.conllu
        sha256: 3c0d44c052eaa3f4c77d4a137221dc481274a891507986cc31dde1fb52c1c994
        words: 751
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_nasa.conllu
        sha256: 3be0b2f2fbb5a2b5d8cf49a09a76f6d4d492e89dcb036544e9a61797d2c8f399
        words: 1240
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_news_sensitive.conllu
        sha256: 04912ba3f8630c326aca4779d3bc6e4b881f78fff5c9cdc2bac0ba7a76bab104
        words: 615
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_oakland.conllu
        sha256: a590915309a3cd7cc1fe467704323de5c4361b7369e57a1bcee0078cb77414c9
        words: 1079
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_thailand.conllu
        sha256: a0195ff5c046a8400fdf74309e34a2086750348437c97a81729b92d777c3511c
        words: 902
      - url: https://raw.githubusercontent.com/amir-zeldes/gum/449342affd5ae843c659082b38391a7ed59337ea/dep/ud/GUM_voyage_vavau.conllu
        sha256: 2b63c7fe705b2e5e92aeb5e4b807759998b674b78764152ad7a3d69fe68aebf7
        words: 621
