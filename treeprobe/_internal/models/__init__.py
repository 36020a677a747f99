"""Language models: loading them, their forward passes, and the word vectors that they give."""

import os
import sys

# From 2.13 on, torch hands some products on a GPU to Triton, which needs a C compiler that a
# cluster's node may lack. It reads the variable as it is imported, which a notebook may have done.
if "TORCH_DISABLE_NATIVE_JIT" not in os.environ:
    os.environ["TORCH_DISABLE_NATIVE_JIT"] = "1"
    if _native := sys.modules.get("torch.backends.python_native"):
        for _language in _native.available_dsls:
            getattr(_native, _language).disable()
