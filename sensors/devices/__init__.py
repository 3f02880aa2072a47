"""Live cameras, one file each. A new one subclasses `camera.Camera` and is listed in `sensors.catalog`."""
