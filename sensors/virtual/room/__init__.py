"""Rooms: simple solids, furniture made of them, and random layouts."""
