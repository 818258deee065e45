import sys

from aggregator.instincts.cli import main

sys.exit(main())
