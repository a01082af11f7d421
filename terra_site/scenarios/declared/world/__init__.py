"""How a declared world is checked and played."""
