"""How well a model does: its events and scores against the labels."""
