"""The one store of what analysis finds. Pages, SQL, search and judges read its tables.

Invariants:

- A table is a function of a bundle, its labels and the code outside `site/`. No template, setting
  or page bears on one.
- A site's tables are derived from the published copy of a run, so they hold nothing withheld.
- The store only saves time. A table that is missing, stale or unwritable is derived again.
"""
