"""Keep out of the site what `publish.yml` withholds.

Text is checked where it comes in. `published.py` copies each run without what is withheld, and all
pages and data files are made from that copy. `last_pass.py` reads what the owner wrote, and pages.
"""
