// The search page: the query lives in the address, and results come as the index is read.
(() => {
  const { make } = Terra;
  const FIRST_FEW = 4;
  const PER_PAGE = 20;
  const PAUSE_MS = 120;
  /** @type {(id: string) => any} */
  const byId = (id) => document.getElementById(id);
  const box = byId("terra-search");
  const sameScene = byId("same-scene");
  const timeOrder = byId("time-order");
  const status = byId("search-status");
  const more = byId("more");
  let latestSearchId = 0;

  /**
   * @param {Ranking} ranking
   * @param {number} count
   * @param {number} searchId
   */
  async function showHits(ranking, count, searchId) {
    const lines = timeOrder.checked ? [...ranking.hits.subarray(0, count)] : ranking.best(count);
    const items = await Promise.all(
      lines.map((line) => Hits.item(ranking.index, line, ranking.query)),
    );
    if (searchId !== latestSearchId) return;
    byId("hits").replaceChildren(...items);
    more.hidden = ranking.hits.length <= count;
    more.onclick = () => showHits(ranking, count + 2 * PER_PAGE, searchId);
  }

  /**
   * Reads the segments in growing batches, and shows the first hits as soon as there are some.
   * @param {Ranking} ranking
   * @param {number} searchId
   */
  async function readAll(ranking, searchId) {
    const { segments } = ranking.index;
    let shown = false;
    // Prefetched, as nearly every query needs it. An error is reported when it is used.
    if (segments.length) Store.lines(segments[0]).catch(() => {});
    for (let read = 0; read < segments.length && searchId === latestSearchId;) {
      const end = shown ? segments.length : 2 * read + 1;
      await ranking.add(segments.slice(read, end));
      read = end;
      // Each hit's text is a file of its own, so an empty page does not wait for them all.
      if (
        !shown &&
        ranking.hits.length &&
        (read < segments.length || !byId("hits").hasChildNodes())
      ) {
        await showHits(ranking, FIRST_FEW, searchId);
        shown = true;
      }
    }
  }

  /**
   * How far to trust each rubric that the query filters by.
   * @param {Ranking} ranking
   */
  function reliabilities({ index, query }) {
    const keys = query.terms.flatMap((term) => (term.field === "label" ? term.keys : []));
    /** @type {string[][]} */
    const rubrics = index.rubrics;
    return rubrics
      .filter(([name]) => keys.some((key) => `${key} `.startsWith(`${query.language.key(name)} `)))
      .map(([name, reliability, href]) =>
        make("p", { className: "notice" }, make("a", { href }, name), `: ${reliability}`),
      );
  }

  /**
   * @param {Ranking} ranking
   * @param {string} text
   * @param {number} searchId
   */
  async function finish(ranking, text, searchId) {
    const [respelt, pages] = await Promise.all([
      Spelling.mended(text, ranking),
      Hits.ownPages(ranking.query),
      showHits(ranking, PER_PAGE, searchId),
    ]);
    if (searchId !== latestSearchId) return;
    const total = ranking.hits.length;
    byId("own-pages").replaceChildren(...reliabilities(ranking), ...pages);
    byId("facets").replaceChildren(...(total ? Summary.of(ranking, toggleFilter) : []));
    byId("suggestion").hidden = !respelt;
    if (respelt)
      byId("suggestion").replaceChildren(
        "Did you mean ",
        make("a", { href: `?q=${encodeURIComponent(respelt)}` }, respelt),
        "?",
      );
    const hint =
      !total && !sameScene.checked && ranking.query.sought.length > 1 ? ". Try “Same scene”." : "";
    status.textContent = `${total.toLocaleString("en")} ${total === 1 ? "line" : "lines"}${hint}`;
    status.dataset.total = total;
  }

  async function search() {
    const searchId = ++latestSearchId;
    const text = box.value;
    const state = {
      q: text,
      ...(sameScene.checked && { scene: "1" }),
      ...(timeOrder.checked && { order: "time" }),
    };
    history.replaceState(null, "", `?${new URLSearchParams(state)}`);
    byId("search-help").open = !text.trim();
    status.removeAttribute("data-total");
    status.textContent = "Searching…";
    try {
      const index = await Store.contents();
      const ranking = new Ranking(
        index,
        new Query(text, new Words(index.rules)),
        sameScene.checked,
      );
      if (ranking.query.terms.length) await readAll(ranking, searchId);
      if (searchId === latestSearchId) await finish(ranking, text, searchId);
      if (searchId === latestSearchId && !text.trim())
        status.textContent = `${index.size.toLocaleString("en")} lines to search.`;
    } catch (error) {
      if (searchId === latestSearchId) status.textContent = /** @type {Error} */ (error).message;
    }
  }

  /**
   * @param {string} filter
   * @param {string} [typed] The filter as typed, if the query has it.
   */
  function toggleFilter(filter, typed) {
    box.value = (typed ? box.value.replace(typed, "") : `${box.value} ${filter}`).trim();
    search();
  }

  const asked = new URLSearchParams(location.search);
  box.value = asked.get("q") ?? "";
  sameScene.checked = asked.has("scene");
  timeOrder.checked = asked.get("order") === "time";
  let pause = 0;
  box.oninput = () => {
    latestSearchId += 1;
    status.removeAttribute("data-total");
    clearTimeout(pause);
    pause = setTimeout(search, PAUSE_MS);
  };
  box.form.onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    clearTimeout(pause);
    search();
  };
  sameScene.onchange = timeOrder.onchange = search;
  box.focus();
  search();
})();
