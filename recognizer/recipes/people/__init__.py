"""How the shipped people finder is made: `python -m recognizer.recipes.people`."""
