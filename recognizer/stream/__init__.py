"""The live pipeline: frames to bodies, scores and events."""
