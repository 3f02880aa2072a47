"""The virtual Kinect: rooms, bodies and motion rendered through a real lens model."""
