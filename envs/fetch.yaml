channels: [conda-forge]
dependencies:
  - python=3.12.15
  - filelock=4.2.0
  - huggingface_hub=1.32.0
  - pooch=1.9.0
  - pydantic=2.14.1
  - tqdm=4.70.1
