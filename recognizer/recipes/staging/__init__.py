"""Research clips of real depth, made into continuous takes. `takes.py` is the way in."""
