import sys

from treeprobe._internal.cli.main import main

sys.exit(main())
