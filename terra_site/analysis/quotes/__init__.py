"""Quotes: the stretches of agents' own words that a writer would most likely cite.

A shortlist of lines is cut into passages, each passage is scored by general signals, and the best
are taken one by one, each making its like less attractive.
"""

from terra_site.analysis.quotes.curation import curated_quotes
from terra_site.analysis.quotes.ranking import Quote, find_quotes

__all__ = ["Quote", "curated_quotes", "find_quotes"]
