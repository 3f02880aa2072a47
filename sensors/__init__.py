"""Sources of depth frames: cameras, recordings and the virtual Kinect."""
