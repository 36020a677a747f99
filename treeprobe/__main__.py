import sys

from treeprobe.cli import main

sys.exit(main())
