"""Bodies: a figure, a skin made for it, and the bones that carry the skin through a motion."""
