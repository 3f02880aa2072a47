"""Recordings: the Matroska files of the Azure Kinect SDK, read and written without it."""
