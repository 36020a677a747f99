channels: [conda-forge]
dependencies:
  - python=3.12.15
  - charset-normalizer=3.5.2
  - filelock=4.2.0
  - numpy=2.5.4
  - openpyxl=3.1.5
  - pandas=3.0.6
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - pyyaml=6.0.3
  - scipy=1.18.1
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
