channels: [conda-forge]
dependencies:
  - python=3.12.15
  - filelock=4.2.0
  - h5py=3.16.0
  - numpy=2.5.4
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - safetensors=0.8.0
  - scipy=1.18.1
  - tqdm=4.70.1
