"""The Record view: its form, its progress, its prompts and its sounds."""
