"""The interaction transformer's recipes: the shipped model, SBU's folds, and transfer to real depth."""
