# The models and treebanks that a config or study can name without defining them.
models:
  bert-large-cased:
    {source: google-bert/bert-large-cased, revision: 06fa25dc1b6e034e91607fd67c247051ccaeff65, depth: 24, width: 1024}
  bert-base-cased:
    {source: google-bert/bert-base-cased, revision: cd5ef92a9fb2f889e972770a36d4ed042daf221e, depth: 12, width: 768}
  bert-base-multilingual-cased:
    {source: google-bert/bert-base-multilingual-cased, revision: 3f076fdb1ab68d5b2880cb87a0886f315b8146f8, depth: 12, width: 768}
  bert-tiny:
    {source: google/bert_uncased_L-2_H-128_A-2, revision: 30b0a37ccaaa32f332884b96992754e246e48c5f, depth: 2, width: 128}
  roberta-base:
    {source: FacebookAI/roberta-base, revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b, depth: 12, width: 768}
  xlm-roberta-base:
    {source: FacebookAI/xlm-roberta-base, revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089, depth: 12, width: 768}
  modernbert-base:
    {source: answerdotai/ModernBERT-base, revision: 8949b909ec900327062f0ebf497f51aef5e6f0c8, depth: 22, width: 768}
  gpt2:
    {source: openai-community/gpt2, revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e, depth: 12, width: 768, start_token: true}
  smollm2-135m:
    {source: HuggingFaceTB/SmolLM2-135M, revision: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2, depth: 30, width: 576, start_token: true}
  pythia-70m:
    {source: EleutherAI/pythia-70m, revision: a39f36b100fe8a5377810d56c3f4789b9c53ac42, depth: 6, width: 512, start_token: true}

treebanks:
  ewt:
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
