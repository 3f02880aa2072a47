"""From frames to events, and from sessions to models."""
