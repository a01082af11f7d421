// A hit as the page shows it, and the owner's pages that match.
const Hits = (() => {
  const { make } = Terra;
  const LONGEST = 320;
  const LEAD = 100;
  const NEARBY = 4;

  /**
   * Where an excerpt starts: at a word, a little before the first match.
   * @param {string} text
   * @param {number} match
   */
  function excerptStart(text, match) {
    if (text.length <= LONGEST || match <= LEAD) return 0;
    const lead = text.slice(match - LEAD, match);
    const space = lead.search(/\s/);
    // Some scripts have no spaces, and some characters are two units long.
    return space < 0 ? match - [...lead].slice(1).join("").length : match - LEAD + space + 1;
  }

  /**
   * The text round its first match, with the matches marked.
   * @param {string} whole
   * @param {Query} query
   * @param {number} [from] Where to start, if not at a match.
   */
  function marked(whole, query, from = 0) {
    const matches = Matching.spans(whole, query);
    const first = from || excerptStart(whole, matches[0]?.[0] ?? 0);
    const text = Terra.cut(whole.slice(first), LONGEST);
    const spans = matches.map((span) => span.map((place) => place - first));
    let at = 0;
    /** @type {(Node | string)[]} */
    const pieces = [first ? "… " : ""];
    for (const [start, end] of spans) {
      if (start < at || start >= text.length) continue;
      pieces.push(text.slice(at, start), make("mark", {}, text.slice(start, end)));
      at = end;
    }
    return [...pieces, text.slice(at)];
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
        make("bdi", {}, ...marked(line.text, query)),
      ),
    );
  }

  /**
   * @param {any} index
   * @param {{line: number, word?: number}} found The line's number in the whole archive, and for a
   *   hit by meaning the number of the word at which its nearest passage starts.
   * @param {Query} query
   * @param {string} [mark] An attribute for its link.
   */
  async function item(index, { line, word = 0 }, query, mark = "data-hit") {
    const run = index.runs[Store.floor(index.runStarts, line)];
    const hit = await Store.line(index, run, line - run.start);
    const from = word && [...hit.text.matchAll(/\S+/gu)][word]?.index;
    const excerpt = marked(hit.text || "(empty)", query, from);
    const like = Terra.hasMeaning && line - run.start < run.lines;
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
      make("a", { href: hit.url, dir: "auto", [mark]: "" }, ...excerpt),
      like &&
        make("a", { href: Terra.moreLike(run.id, hit.seq), className: "like" }, "More like this"),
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

  /** @param {any} line The one whose like is sought. */
  const source = (line) =>
    make(
      "p",
      { className: "nearby own", id: "like" },
      "More like this line of ",
      speaker(line),
      ": ",
      make("a", { href: line.url, dir: "auto" }, Terra.cut(line.text, LONGEST)),
    );

  return { item, source, ownPages };
})();
