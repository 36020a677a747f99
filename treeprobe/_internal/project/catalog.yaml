# The models and treebanks that a config or study can name without defining them.
models:
  bert-large-cased:
    {source: google-bert/bert-large-cased, revision: 06fa25dc1b6e034e91607fd67c247051ccaeff65, depth: 24, width: 1024, language: en}
  bert-base-cased:
    {source: google-bert/bert-base-cased, revision: cd5ef92a9fb2f889e972770a36d4ed042daf221e, depth: 12, width: 768, language: en}
  bert-base-multilingual-cased:
    {source: google-bert/bert-base-multilingual-cased, revision: 3f076fdb1ab68d5b2880cb87a0886f315b8146f8, depth: 12, width: 768}
  bert-tiny:
    {source: google/bert_uncased_L-2_H-128_A-2, revision: 30b0a37ccaaa32f332884b96992754e246e48c5f, depth: 2, width: 128, language: en}
  roberta-base:
    {source: FacebookAI/roberta-base, revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b, depth: 12, width: 768, language: en}
  xlm-roberta-base:
    {source: FacebookAI/xlm-roberta-base, revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089, depth: 12, width: 768}
  modernbert-base:
    {source: answerdotai/ModernBERT-base, revision: 8949b909ec900327062f0ebf497f51aef5e6f0c8, depth: 22, width: 768, language: en}
  gpt2:
    {source: openai-community/gpt2, revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e, depth: 12, width: 768, start_token: true, language: en}
  smollm2-135m:
    {source: HuggingFaceTB/SmolLM2-135M, revision: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2, depth: 30, width: 576, start_token: true, language: en}
  pythia-70m:
    {source: EleutherAI/pythia-70m, revision: a39f36b100fe8a5377810d56c3f4789b9c53ac42, depth: 6, width: 512, start_token: true, language: en}

treebanks:
  ewt:
    language: en
    credit: >-
      UD English EWT 2.16, by Silveira, Dozat, de Marneffe, Bowman, Connor, Bauer and
      Manning (2014) and later contributors; CC BY-SA 4.0
    train:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-train.conllu
      sha256: 3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b
      words: 204577
    dev:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-dev.conllu
      sha256: 531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6
      words: 25147
    test:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-test.conllu
      sha256: e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd
      words: 25094
  sequoia:
    language: fr
    credit: UD French Sequoia 2.16, by Candito, Seddah, Perrier and Guillaume; LGPL-LR
    train:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-Sequoia/r2.16/fr_sequoia-ud-train.conllu
      sha256: 56424954edf9d20a4d1184e37bfe931fb7c64da82bf2a587b4f35b828d79d767
      words: 50502
    dev:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-Sequoia/r2.16/fr_sequoia-ud-dev.conllu
      sha256: a5138dc5e8886484c2f8919e97113f56b9e4329e5cf2a999c021d6ee45e8b45d
      words: 9999
    test:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-Sequoia/r2.16/fr_sequoia-ud-test.conllu
      sha256: a650e7a223fe191009ded17cedae740659449be20354bd68205c376de4ddef2d
      words: 10044
  # Split by child. The four that are held out are those that the treebank's release tests on.
  childes:
    language: en
    credit: UD English CHILDES 2.16, by Yang, Ju, Bu, Liu and Schneider (2025); CC BY-SA 4.0
    train:
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Abe_kuczaj_eud_gold.conllu
        sha256: 304ec90c005f4d03793f1fcf8ed62f703a3e948a03ec50f73dbe4cf453c4c304
        words: 28340
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Adam_Brown_eud_gold.conllu
        sha256: b7662f052a547720c623e37bbf354e96e9f3dad6f8e59e63fb4f0af47f735114
        words: 31242
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Laura_Braunwald_eud_gold.conllu
        sha256: 780a8ee6c0e95777ee31721436c4ee39ee56c3d8cf3fa04a6a30585ad14d5ecb
        words: 27312
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Lily_Providence_eud_gold.conllu
        sha256: ab7250de0d76fb2f2abaefb7af1cda392fbceb97836ce8bc02f6cef6d5c639db
        words: 8228
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Naima_Providence_eud_gold.conllu
        sha256: c9dc7f20b6a72ce91bfa5e17adbfed66f46bf398fc3bf2f725646d3868e9f80e
        words: 18033
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Roman_Weist_eud_gold.conllu
        sha256: 213111ace9880fdc1adda653a1a942df1a528943b0e98e97be06ed61d0603aac
        words: 25779
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Sarah_Brown_eud_gold.conllu
        sha256: 9e5062f8ecfe9c3770b533b7fb19ced0e7728ec84369a3658726cbeb2d8d6638
        words: 30136
    dev:
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Emma_Weist_eud_gold.conllu
        sha256: 101f331782493c61401a9296821bee04a102103c7155a72e345dbabf71317779
        words: 17305
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Eve_Brown_eud_gold.conllu
        sha256: ad90e7d3ccce7ff2c3093ff15085d96bb1a8b758ab4d023969236cd577d0712e
        words: 11370
    test:
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Thomas_Thomas_eud_gold.conllu
        sha256: 8c5f6b70ccb77c754f79767fa42430e447ddde45b3bface2e22a30800596c4d3
        words: 25985
      - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-CHILDES/r2.16/not-to-release/CHILDES_gold/Violet_Providence_eud_gold.conllu
        sha256: d76675413d459d07943db0a335421c1140776fabb1f49e632652a4895722d7d3
        words: 2740
  childes-questions:
    sources:
      - treebank: childes
        select:
          min_words: 5
          has_word: [what, who, whom, whose, which, where, when, why, how]
          among_first: 3
          last_word: "?"
          unique: true
  ewt-questions:
    sources: [ewt, childes-questions]

  # These seven train on nine tenths of the release's dev file, and hold the rest out as their dev set.
  german-gsd:
    language: de
    credit: >-
      The dev file of UD German GSD 2.16, by Petrov, Seeker, McDonald, Nivre, Zeman, Boyd and Blaschke; CC BY-SA 4.0
    dev_share: 0.1
    train:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_German-GSD/r2.16/de_gsd-ud-dev.conllu
      sha256: 00431f2624cbbf66796c097a9303bbc8f8e8ca88ef35c4c5664aa396b2d674c9
      words: 12480
    test:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_German-GSD/r2.16/de_gsd-ud-test.conllu
      sha256: bceb8e867ba3ee7f1449d44fb31538d63a514f07e6763e7d9a5ffe794407bed4
      words: 16499
  spanish-gsd:
    language: es
    credit: >-
      The dev file of UD Spanish GSD 2.16, by Ballesteros, Martínez Alonso, McDonald, Pascual, Silveira, Zeman and Nivre; CC BY-SA 4.0
    dev_share: 0.1
    train:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Spanish-GSD/r2.16/es_gsd-ud-dev.conllu
      sha256: d5018974cb6a4adb03435f76ac4914a388f4fc763b35b6c4a6a2dc27874b0dff
      words: 37154
    test:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Spanish-GSD/r2.16/es_gsd-ud-test.conllu
      sha256: 37612cb7cc13eab62e6f95b06504a31f252ecc56acb52a06d142bf872318b872
      words: 12002
  finnish-tdt:
    language: fi
    credit: >-
      The dev file of UD Finnish TDT 2.16, by Ginter, Kanerva, Laippala, Miekka, Missilä, Ojala and Pyysalo; CC BY-SA 4.0
    dev_share: 0.1
    train:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-TDT/r2.16/fi_tdt-ud-dev.conllu
      sha256: f42cfdc427116b8152ee012541c2f99d95cbc734e629c4eb5c80e20dd67edc0c
      words: 18308
    test:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-TDT/r2.16/fi_tdt-ud-test.conllu
      sha256: 3317528f16ab74333dce44051971e1ed0d115c8ffa1359a20f3bddb8e63498ee
      words: 21070
  russian-gsd:
    language: ru
    credit: >-
      The dev file of UD Russian GSD 2.16, by McDonald, Nikolaev and Lyashevskaya; CC BY-SA 4.0
    dev_share: 0.1
    train:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-GSD/r2.16/ru_gsd-ud-dev.conllu
      sha256: e3e3d4e8d1d7544e531b2b81ae64257efacc97f93276ce6d2ce52fd1de052fa2
      words: 11709
    test:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-GSD/r2.16/ru_gsd-ud-test.conllu
      sha256: f26e022329162a1c6306f76644d06f770f1572501755421165387137fe63138d
      words: 11385
  chinese-gsdsimp:
    language: zh
    credit: >-
      The dev file of UD Chinese GSDSimp 2.16, by Qi and Yasuoka; CC BY-SA 4.0
    dev_share: 0.1
    train:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSDSimp/r2.16/zh_gsdsimp-ud-dev.conllu
      sha256: 342a2969df6d6d08bdc25dbc067c93c86ab3099bb054a9921ae7067cbc2c53ad
      words: 12663
    test:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSDSimp/r2.16/zh_gsdsimp-ud-test.conllu
      sha256: 573f59b799b499a920d2d5bdc0e3c1dbd7bcacf86bdece4334ecbd03e21b6150
      words: 12012
  japanese-gsd:
    language: ja
    credit: >-
      The dev file of UD Japanese GSD 2.16, by Omura, Miyao, Kanayama, Matsuda, Wakasa, Yamashita, Asahara,
      Tanaka, Murawaki, Matsumoto, Mori, Uematsu, McDonald, Nivre and Zeman; CC BY-SA 4.0
    dev_share: 0.1
    train:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/r2.16/ja_gsd-ud-dev.conllu
      sha256: 1d53dd829cbb5ee1604746b2b2cf282ecf0922e6028dc95f9d19b0634c9625e2
      words: 12287
    test:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/r2.16/ja_gsd-ud-test.conllu
      sha256: 980d24fb9b245880454c088938b8417c13066b169b4f9246a060e2ef8be0c2ac
      words: 13034
  korean-gsd:
    language: ko
    credit: >-
      The dev file of UD Korean GSD 2.16, by McDonald, Nivre, Zeman, Choi, Han, Hwang and Chun; CC BY-SA 4.0
    dev_share: 0.1
    train:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-GSD/r2.16/ko_gsd-ud-dev.conllu
      sha256: 8f7c4e24bbf6db2b0df8007068eb2d56d5ad8a5539360589d0f15a8c17034566
      words: 11958
    test:
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-GSD/r2.16/ko_gsd-ud-test.conllu
      sha256: 3d1df99bda4800235e14bcfd915baf706eafa1a3935a75ffd32420a51e57f5aa
      words: 11677
  # About 25,000 words each, so that neither outweighs the other languages.
  ewt-sample:
    sources: [{treebank: ewt, cap: 1500}]
  sequoia-sample:
    sources: [{treebank: sequoia, cap: 1000}]
  multilingual:
    score_on: all
    sources:
      [ewt-sample, sequoia-sample, german-gsd, spanish-gsd, finnish-tdt, russian-gsd,
       chinese-gsdsimp, japanese-gsd, korean-gsd]
