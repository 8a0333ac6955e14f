"""`python -m sharc_viz` is `sharc-viz`."""

from sharc_viz.cli import main

raise SystemExit(main())
