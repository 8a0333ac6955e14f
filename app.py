"""The dashboard, for `panel serve app.py [--args CATALOG]`."""

import sys

from components.entry import page_for_arguments

page_for_arguments(sys.argv[1:]).servable(title="SHARC-viz", location=False)
