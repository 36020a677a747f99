channels: [conda-forge]
dependencies:
  - python=3.13.16
  - filelock=4.2.0
  - numpy=2.5.4
  - pip=26.2.1
  - pyarrow=24.0.0
  - pytorch=2.10.0=cuda*
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
