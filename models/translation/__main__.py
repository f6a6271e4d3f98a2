import sys

from models.process import main

sys.exit(main("translation", sys.argv[1:]))
