"""`python -m aggregator` is `learning-aggregator`."""

import sys

from aggregator.cli import main

sys.exit(main())
