"""The desktop window: `state` holds what is shown and knows no Qt, `panels` draw it."""
