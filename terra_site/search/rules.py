"""The rules of search as data, so that the browser need not repeat them."""

from typing import Any

from terra_site.search import facets, forms, query, ranking, words


def rules() -> dict[str, Any]:
    return {
        "respellings": words.RESPELLINGS,
        "word": words.WORD,
        "emoji": words.EMOJI,
        "paradigms": forms.PARADIGMS,
        "lookalikes": forms.LOOKALIKES,
        "fields": facets.FIELDS,
        "manyValued": facets.MANY_VALUED,
        "besideTheLines": facets.BESIDE_THE_LINES,
        "term": query.TERM,
        "mostTerms": query.MOST_TERMS,
        "mostDays": query.MOST_DAYS,
        "longestImpliedPhrase": query.LONGEST_IMPLIED_PHRASE,
        "phraseRarity": ranking.PHRASE_RARITY,
        "sceneLengthClass": ranking.SCENE_LENGTH_CLASS,
        "damping": ranking.DAMPING,
    }
