"""The page that says what a declared world is."""
