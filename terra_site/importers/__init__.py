"""Foreign logs, written as ordinary bundles. Each format's module declares `IMPORTER`."""
