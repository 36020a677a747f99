channels: [conda-forge]
dependencies:
  - python=3.12.15
  - numpy=2.5.4
  - openpyxl=3.1.5
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - pyyaml=6.0.3
  - tokenizers=0.23.3
