"""Rebuilds the shipped `interactions` model: python -m recognizer.recipes.interactions --help"""

import typer

from recognizer.recipes.interactions.shipped import interactions

if __name__ == "__main__":
    typer.run(interactions)
