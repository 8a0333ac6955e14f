"""Which tabs are open."""

import param


class Layout(param.Parameterized):
    drawer = param.String("Map")
    side = param.String("Selection")
