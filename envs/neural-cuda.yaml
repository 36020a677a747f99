channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy=*
  - pyarrow=*
  - pytorch=*=cuda*
  - safetensors=*
  - tqdm=*
  - transformers=*
