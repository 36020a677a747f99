channels: [conda-forge]
dependencies:
  - python=3.12.15
  - filelock=4.2.0
  - numpy=2.5.4
  - protobuf=7.35.1
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - pytorch=2.13.0=cpu*
  - safetensors=0.8.0
  - sentencepiece=0.2.1
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
  - transformers=5.17.0
