"""`python -m sharc_viz` is `sharc-viz`."""

from .cli import main

raise SystemExit(main())
