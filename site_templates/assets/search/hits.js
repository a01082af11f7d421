// A hit as the page shows it, and the owner's pages that match.
const Hits = (() => {
  const { make } = Terra;
  const LONGEST = 320;
  const LEAD = 100;
  const NEARBY = 4;

  /**
   * The text round its first match, with the matches marked.
   * @param {string} text
   * @param {Query} query
   */
  function marked(text, query) {
    const spans = Matching.spans(text, query);
    let at =
      text.length > LONGEST && spans[0]?.[0] > LEAD
        ? text.lastIndexOf(" ", spans[0][0] - LEAD) + 1
        : 0;
    if (spans.length && spans[0][0] - at > 2 * LEAD && text.length > LONGEST)
      at = spans[0][0] - LEAD;
    const stop = at + LONGEST;
    /** @type {(Node | string)[]} */
    const pieces = [at ? "… " : ""];
    for (const [start, end] of spans) {
      if (start < at || start >= stop) continue;
      pieces.push(text.slice(at, start), make("mark", {}, text.slice(start, end)));
      at = end;
    }
    return [...pieces, text.slice(at, stop), stop < text.length ? " …" : ""];
  }

  /** @param {any} line */
  const speaker = (line) => make("b", { className: `lab ${line.lab}` }, line.name ?? "The world");

  /**
   * @param {any} index
   * @param {any} hit
   * @param {Query} query
   */
  async function nearby(index, { run, seq }, query) {
    const seqs = Array.from({ length: 2 * NEARBY + 1 }, (_, n) => seq - NEARBY + n).filter(
      (n) => n >= 0 && n < run.lines,
    );
    const lines = await Promise.all(seqs.map((near) => Store.line(index, run, near)));
    return lines.map((line) =>
      make(
        "p",
        { className: line.seq === seq ? "nearby own" : "nearby" },
        speaker(line),
        make(
          "span",
          { className: "muted" },
          ` ${[line.model, line.kind].filter(Boolean).join(" · ")} `,
        ),
        ...marked(line.text, query),
      ),
    );
  }

  /**
   * @param {any} index
   * @param {number} number Of the line, in the whole archive.
   * @param {Query} query
   */
  async function item(index, number, query) {
    const run = index.runs[Store.floor(index.runStarts, number)];
    const hit = await Store.line(index, run, number - run.start);
    const about = [hit.model, hit.kind === "said" ? "" : hit.kind, hit.place, hit.time, run.title];
    const around = make("details", {}, make("summary", {}, "Lines around it"));
    around.addEventListener(
      "toggle",
      async () => around.append(...(await nearby(index, hit, query))),
      { once: true },
    );
    return make(
      "li",
      {},
      make("p", { className: "hit-about" }, speaker(hit), ` ${about.filter(Boolean).join(" · ")}`),
      make("a", { href: hit.url, "data-hit": "" }, ...marked(hit.text || "(empty)", query)),
      around,
    );
  }

  /**
   * The owner's pages that match. Filters apply to lines, so a query with one finds no page.
   * @param {Query} query
   */
  async function ownPages(query) {
    if (!query.needsWords || query.terms.some((term) => term.field)) return [];
    const holds = (/** @type {string} */ text, /** @type {Term} */ term) =>
      Matching.spans(text, query, [term]).length > 0 !== term.negated;
    const pages = (await Store.open("search/pages.js")).filter((/** @type {any} */ page) =>
      query.clauses.every((clause) => clause.some((term) => holds(page.text, term))),
    );
    const items = pages.map((/** @type {any} */ page) =>
      make(
        "p",
        { className: "nearby" },
        make("a", { href: page.address }, page.title),
        " ",
        ...marked(page.text, query),
      ),
    );
    const title = `${items.length} of this site's own pages`;
    return items.length
      ? [make("details", { open: items.length < 3 }, make("summary", {}, title), ...items)]
      : [];
  }

  return { item, ownPages };
})();
