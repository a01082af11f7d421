// Sums up the hits: how many have each value of a filter, and when they fall.
const Summary = (() => {
  const { make } = Terra;
  const BINS = 24;

  /**
   * @param {Pick<Ranking, "hits" | "read">} ranking
   * @param {(lines: any, own: number, line: number) => void} visit
   */
  function eachHit({ hits, read }, visit) {
    let at = 0;
    for (const { segment, lines } of read) {
      for (; at < hits.length && hits[at] < segment.start + segment.size; at += 1)
        visit(lines, hits[at] - segment.start, hits[at]);
    }
  }

  /**
   * The hits that there would be without the field's own filter, so that more values can be added.
   * @param {Ranking} ranking
   * @param {string} field
   */
  function hitsWhatever(ranking, field) {
    const { clauses } = ranking.query;
    const isChoice = (/** @type {Term} */ term) =>
      term.field === field && (!term.negated || !term.typed);
    const others = clauses.filter((clause) => !clause.every(isChoice));
    const narrows = ranking.index.rules.manyValued.includes(field);
    return narrows || others.length === clauses.length ? ranking.hits : ranking.findHits(others);
  }

  /**
   * How many lines each of the field's values would find, by its label.
   * @param {Ranking} ranking
   * @param {string} field
   */
  function counts(ranking, field) {
    const column = ranking.index.rules.fields[field];
    const tallies = new Map(
      ranking.read.map(({ lines }) => [lines, new Uint32Array(lines.facts[column].length)]),
    );
    eachHit({ hits: hitsWhatever(ranking, field), read: ranking.read }, (lines, own) => {
      const tally = /** @type {Uint32Array} */ (tallies.get(lines));
      tally[lines[column][own]] += 1;
    });
    /** @type {Map<string, number>} */
    const found = new Map();
    for (const [lines, tally] of tallies) {
      tally.forEach((count, fact) => {
        const facts = lines.facts[column][fact];
        const labels = facts[`${field}s`] ?? facts[field]?.slice(0, 1) ?? [];
        for (const label of count ? labels : []) found.set(label, (found.get(label) ?? 0) + count);
      });
    }
    return found;
  }

  /**
   * The days that the hits span, or null if a hit has no clock time.
   * @param {Ranking} ranking
   */
  function daySpan(ranking) {
    let first = Infinity;
    let last = 0;
    eachHit(ranking, (lines, own) => {
      first = Math.min(first, lines.hours[own]);
      last = Math.max(last, lines.hours[own]);
    });
    if (first === 0) return null;
    const start = Math.floor((first - 1) / 24);
    return { start, days: Math.floor((last - 1) / 24) - start + 1 };
  }

  /**
   * Hits by lab in each bin: by the clock, or without one by position in the run.
   * @param {Ranking} ranking
   * @param {{start: number, days: number} | null} span
   */
  function binnedHits(ranking, span) {
    const { index } = ranking;
    const bins = Array.from({ length: BINS }, () => new Map());
    eachHit(ranking, (lines, own, line) => {
      let share;
      if (span) {
        share = (lines.hours[own] - 1 - 24 * span.start) / (24 * span.days);
      } else {
        const run = index.runs[Store.floor(index.runStarts, line)];
        share = (line - run.start) / run.size;
      }
      const bin = bins[Math.floor(share * BINS)];
      const lab = lines.facts.speaker[lines.speaker[own]].lab?.[0] ?? "No lab";
      bin.set(lab, (bin.get(lab) ?? 0) + 1);
    });
    return bins;
  }

  /** @param {Ranking} ranking */
  function histogram(ranking) {
    const { index } = ranking;
    const span = daySpan(ranking);
    const bins = binnedHits(ranking, span);
    const tallest = Math.max(...bins.map((bin) => [...bin.values()].reduce((a, b) => a + b, 0)));
    const columns = bins.map((bin) =>
      make(
        "div",
        {},
        ...[...bin].sort().map(([lab, count]) =>
          make("span", {
            className: index.labs.get(lab) ?? "no-lab",
            title: `${lab}: ${count}`,
            style: `height:${(100 * count) / tallest}%`,
          }),
        ),
      ),
    );
    const ends = span
      ? [`Day ${span.start + 1}`, `end of day ${span.start + span.days}`]
      : ["A run's start", "its end"];
    return make(
      "div",
      { id: "when" },
      make("h2", {}, "When"),
      make(
        "div",
        {
          className: "histogram",
          role: "img",
          "aria-label": `Hits by lab, from ${ends.join(" to ")}`,
        },
        ...columns,
      ),
      make("div", { className: "histogram-ends" }, ...ends.map((end) => make("span", {}, end))),
    );
  }

  return { counts, histogram };
})();
