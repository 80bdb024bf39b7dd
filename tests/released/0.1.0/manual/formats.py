from evo_bn import Network

child = Network.load("child")
notes = child.save("child.net")  # what had to be renamed, if anything
assert Network.load("child.net").states == child.states
