"""The checks behind `kinesic doctor`."""
