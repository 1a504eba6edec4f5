import sys

from uniprove.cli import main

sys.exit(main())
