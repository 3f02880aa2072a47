"""One file a panel. Each draws a part of the state and hands the user's actions back to it."""
