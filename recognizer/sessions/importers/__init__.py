"""One file a data set: each finds its clips, and `clips.import_clips` writes them as sessions."""
