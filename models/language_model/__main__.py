import sys

from models.process import main

sys.exit(main("language_model", sys.argv[1:]))
