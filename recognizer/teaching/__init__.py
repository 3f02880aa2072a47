"""New gestures from a few examples, in seconds, on top of a trained model."""
