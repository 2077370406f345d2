"""`python -m fewlabel`."""

import sys

from fewlabel.cli import main

sys.exit(main())
