channels: [conda-forge]
dependencies:
  - python=3.12.15
  - huggingface_hub=1.32.0
