channels: [conda-forge]
dependencies:
  - python=3.12.15
  - filelock=4.2.0
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - numpy=2.5.4
  - pandas=3.0.6
  - pyarrow=25.0.0
  - pydantic=2.14.1
