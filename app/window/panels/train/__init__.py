"""The Train view: sessions, teaching and training, curves, and the report."""
