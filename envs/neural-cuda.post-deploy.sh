#!/usr/bin/env bash
# The transformers that Conda solves beside the CUDA PyTorch is older than treeprobe needs, so it
# and what it brings come from PyPI, at the versions in pip.txt.
set -euo pipefail
python -m pip install \
  accelerate==1.16.0 psutil==7.2.2 \
  annotated-doc==0.0.7 annotated-types==0.8.0 anyio==4.16.0 click==8.5.1 h11==0.16.0 \
  hf-xet==1.8.2 httpcore2==2.18.2 httpx2==2.18.2 huggingface_hub==2.8.0 idna==3.22 \
  kernels==0.19.3 markdown-it-py==4.4.0 mdurl==0.1.2 packaging==25.0 protobuf==7.37.1 \
  pydantic==2.14.4 pydantic_core==2.50.5 Pygments==2.21.1 PyYAML==6.0.5 regex==2026.12.23 \
  rich==15.0.0 safetensors==0.8.0 sentencepiece==0.2.3 shellingham==1.5.4 tokenizers==0.23.3 \
  tomlkit==0.15.3 transformers==5.27.1 truststore==0.10.5 typer==0.29.5 typing-inspection==0.4.5
