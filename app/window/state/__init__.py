"""What the window shows, free of Qt. Threads replace values whole, and the window polls them."""
