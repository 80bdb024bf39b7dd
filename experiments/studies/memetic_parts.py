"""A plug-in for the ablations of memetic."""

import evo_bn

evo_bn.register("customise", "without_reorder")(lambda toolbox: toolbox.unregister("reorder"))
