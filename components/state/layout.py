"""Which tabs are open, and what is in view."""

import param


class Layout(param.Parameterized):
    drawer = param.String("Map")
    side = param.String("Selection")
    views = param.Dict({}, doc="The ranges of each plot that the user has zoomed or panned.")
