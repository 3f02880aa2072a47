"""Labelled recordings, and importers that make them from data sets."""
