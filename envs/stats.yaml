channels: [conda-forge]
dependencies:
  - python=3.12.15
  - numpy=2.5.4
  - pandas=3.0.6
  - pyarrow=25.0.0
  - pyyaml=6.0.3
  - scipy=1.18.1
  - tqdm=4.70.1
