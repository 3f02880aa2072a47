"""The floor, the people and the zones in a depth frame."""
