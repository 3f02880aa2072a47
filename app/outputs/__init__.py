"""Events for other programs. An output is one file here, listed in catalog.py."""
