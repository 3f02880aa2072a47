"""What `gestures_exam` plays to a model, and how it reports the outcome."""
