# How well a multilingual probe does on a language that it was not trained on:
# ./run --configfile probes/left-out.yaml
studies: []
treebanks:
  without-english:
    score_on: all
    sources: [sequoia-sample, german-gsd, spanish-gsd, finnish-tdt, russian-gsd, chinese-gsdsimp, japanese-gsd, korean-gsd]
  without-french:
    score_on: all
    sources: [ewt-sample, german-gsd, spanish-gsd, finnish-tdt, russian-gsd, chinese-gsdsimp, japanese-gsd, korean-gsd]
  without-german:
    score_on: all
    sources: [ewt-sample, sequoia-sample, spanish-gsd, finnish-tdt, russian-gsd, chinese-gsdsimp, japanese-gsd, korean-gsd]
  without-spanish:
    score_on: all
    sources: [ewt-sample, sequoia-sample, german-gsd, finnish-tdt, russian-gsd, chinese-gsdsimp, japanese-gsd, korean-gsd]
  without-finnish:
    score_on: all
    sources: [ewt-sample, sequoia-sample, german-gsd, spanish-gsd, russian-gsd, chinese-gsdsimp, japanese-gsd, korean-gsd]
  without-russian:
    score_on: all
    sources: [ewt-sample, sequoia-sample, german-gsd, spanish-gsd, finnish-tdt, chinese-gsdsimp, japanese-gsd, korean-gsd]
  without-chinese:
    score_on: all
    sources: [ewt-sample, sequoia-sample, german-gsd, spanish-gsd, finnish-tdt, russian-gsd, japanese-gsd, korean-gsd]
  without-japanese:
    score_on: all
    sources: [ewt-sample, sequoia-sample, german-gsd, spanish-gsd, finnish-tdt, russian-gsd, chinese-gsdsimp, korean-gsd]
  without-korean:
    score_on: all
    sources: [ewt-sample, sequoia-sample, german-gsd, spanish-gsd, finnish-tdt, russian-gsd, chinese-gsdsimp, japanese-gsd]
sweeps:
  bert-english: {models: bert-base-multilingual-cased, layers: 7, losses: [l1, head], treebank: without-english, transfer: ewt-sample}
  bert-french: {models: bert-base-multilingual-cased, layers: 7, losses: [l1, head], treebank: without-french, transfer: sequoia-sample}
  bert-german: {models: bert-base-multilingual-cased, layers: 7, losses: [l1, head], treebank: without-german, transfer: german-gsd}
  bert-spanish: {models: bert-base-multilingual-cased, layers: 7, losses: [l1, head], treebank: without-spanish, transfer: spanish-gsd}
  bert-finnish: {models: bert-base-multilingual-cased, layers: 7, losses: [l1, head], treebank: without-finnish, transfer: finnish-tdt}
  bert-russian: {models: bert-base-multilingual-cased, layers: 7, losses: [l1, head], treebank: without-russian, transfer: russian-gsd}
  bert-chinese: {models: bert-base-multilingual-cased, layers: 7, losses: [l1, head], treebank: without-chinese, transfer: chinese-gsdsimp}
  bert-japanese: {models: bert-base-multilingual-cased, layers: 7, losses: [l1, head], treebank: without-japanese, transfer: japanese-gsd}
  bert-korean: {models: bert-base-multilingual-cased, layers: 7, losses: [l1, head], treebank: without-korean, transfer: korean-gsd}
  xlm-r-english: {models: xlm-roberta-base, layers: 7, losses: [l1, head], treebank: without-english, transfer: ewt-sample}
  xlm-r-french: {models: xlm-roberta-base, layers: 7, losses: [l1, head], treebank: without-french, transfer: sequoia-sample}
  xlm-r-german: {models: xlm-roberta-base, layers: 7, losses: [l1, head], treebank: without-german, transfer: german-gsd}
  xlm-r-spanish: {models: xlm-roberta-base, layers: 7, losses: [l1, head], treebank: without-spanish, transfer: spanish-gsd}
  xlm-r-finnish: {models: xlm-roberta-base, layers: 7, losses: [l1, head], treebank: without-finnish, transfer: finnish-tdt}
  xlm-r-russian: {models: xlm-roberta-base, layers: 7, losses: [l1, head], treebank: without-russian, transfer: russian-gsd}
  xlm-r-chinese: {models: xlm-roberta-base, layers: 7, losses: [l1, head], treebank: without-chinese, transfer: chinese-gsdsimp}
  xlm-r-japanese: {models: xlm-roberta-base, layers: 7, losses: [l1, head], treebank: without-japanese, transfer: japanese-gsd}
  xlm-r-korean: {models: xlm-roberta-base, layers: 7, losses: [l1, head], treebank: without-korean, transfer: korean-gsd}
