// When no line has all the words, finds the query that gives up least.
const Nearest = (() => {
  const MOST_WORDS = 8;

  /**
   * Lines that have the other words in a row are nearest. Then, the fewer, the more particular.
   * @param {Ranking} a
   * @param {Ranking} b
   */
  function byNearness(a, b) {
    const inRow = (/** @type {Ranking} */ { query, ofScene, hits }) => {
      const strengths = query.phrase && ofScene.get(query.phrase);
      return Number(hits.some((line) => strengths?.[line]));
    };
    return inRow(b) - inRow(a) || a.hits.length - b.hits.length;
  }

  /**
   * With one word left out, or else with any of the words. Null if nothing comes of either.
   * @param {Ranking} ranking
   * @returns {Promise<{ranking: Ranking, how: string} | null>}
   */
  async function to({ index, query, sameScene }) {
    if (query.sought.length < 2) return null;
    const ranked = (/** @type {string} */ text) =>
      Ranking.whole(index, new Query(text, query.language), sameScene);
    let best = null;
    for (const { typed } of query.sought.length <= MOST_WORDS ? query.sought : []) {
      const ranking = await ranked(query.without((term) => term.typed === typed));
      if (ranking.hits.length && (!best || byNearness(ranking, best.ranking) < 0))
        best = { ranking, how: `without ${typed}` };
    }
    if (best) return best;
    const anyWord = query.sought.map((term) => term.typed).join(" OR ");
    const ranking = await ranked(`${anyWord} ${query.without(Query.isSought)}`.trim());
    return ranking.hits.length ? { ranking, how: "with some of the words" } : null;
  }

  return { to };
})();
