"""Where a virtual performer's Motion comes from: scripts, skeleton files and routines made of them."""
