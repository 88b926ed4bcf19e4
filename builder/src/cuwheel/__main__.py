import sys

from cuwheel._cli import main

sys.exit(main())
