// The facets and the histogram beside the hits.
const Summary = (() => {
  const { make } = Terra;
  const MOST_VALUES = 6;
  const BINS = 24;

  /**
   * @param {Ranking} ranking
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
   * The field's values by their labels, with their counts, most first.
   * @param {Ranking} ranking
   * @param {string} field
   */
  function counts(ranking, field) {
    const column = ranking.index.rules.fields[field];
    const tallies = new Map(
      ranking.read.map(({ lines }) => [lines, new Uint32Array(lines.facts[column].length)]),
    );
    eachHit(ranking, (lines, own) => {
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
    return [...found].sort((a, b) => b[1] - a[1]);
  }

  /**
   * @param {Ranking} ranking
   * @param {string} field
   * @param {(filter: string, typed?: string) => void} choose
   */
  function facet(ranking, field, choose) {
    const { query, index } = ranking;
    const buttons = counts(ranking, field)
      .slice(0, 50)
      .map(([label, count]) => {
        const active = query.terms.find(
          (term) =>
            term.field === field && !term.negated && term.keys[0] === query.language.key(label),
        );
        const plain = label.replace(/["“”„«»＂*]/g, " ");
        const onclick = () =>
          choose(`${field}:${/\s/.test(plain) ? `"${plain}"` : plain}`, active?.typed);
        const name = make(
          "span",
          { className: field === "lab" ? `lab ${index.labs.get(label)}` : "" },
          label,
        );
        return make(
          "button",
          { onclick, "aria-pressed": !!active, "data-facet": field },
          name,
          make("span", { className: "muted" }, count.toLocaleString("en")),
        );
      });
    const rest =
      buttons.length > MOST_VALUES &&
      make("details", {}, make("summary", {}, "More"), ...buttons.slice(MOST_VALUES));
    return buttons.length
      ? [make("div", {}, make("h2", {}, field), ...buttons.slice(0, MOST_VALUES), rest)]
      : [];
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
      {},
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

  /**
   * @param {Ranking} ranking
   * @param {(filter: string, typed?: string) => void} choose
   */
  const of = (ranking, choose) => [
    histogram(ranking),
    ...Object.keys(ranking.index.rules.fields).flatMap((field) => facet(ranking, field, choose)),
  ];

  return { of };
})();
