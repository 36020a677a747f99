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
    {source: openai-community/gpt2, revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e, depth: 12, width: 768}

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
