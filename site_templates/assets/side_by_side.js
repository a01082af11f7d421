// Shows the columns of the two models that the address names.
(() => {
  const { make } = Terra;
  const choosers = [...document.querySelectorAll(".choosers select")].map(
    (each) => /** @type {HTMLSelectElement} */ (each),
  );
  const status = /** @type {HTMLElement} */ (document.getElementById("pair-status"));

  /**
   * @param {string} selector
   * @param {ParentNode} within
   */
  const all = (selector, within = document) =>
    /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

  /**
   * @param {HTMLElement} paragraph
   * @param {string[]} pair
   */
  function tellMeetings(paragraph, pair) {
    /** @type {[string, string, number, number, number, string][]} */
    const meetings = JSON.parse(paragraph.dataset.meetings ?? "");
    const met = meetings.find(([one, other]) => pair.includes(one) && pair.includes(other));
    if (!met) return paragraph.replaceChildren("They never faced each other in a rated game.");
    const [one, , wins, losses, games, address] = met;
    const [first, second] = one === pair[0] ? [wins, losses] : [losses, wins];
    paragraph.replaceChildren(
      "They faced each other in ",
      make("a", { href: Terra.root + address }, `${games} game${games === 1 ? "" : "s"}`),
      `: ${pair[0]} did better in ${first}, and ${pair[1]} in ${second}.`,
    );
  }

  function show() {
    const pair = choosers.map((chooser) => chooser.value);
    for (const column of all("[data-model]")) {
      const place = pair.indexOf(column.dataset.model ?? "");
      column.hidden = place < 0;
      column.style.gridArea = `1 / ${place + 1}`;
    }
    for (const section of all("section.shared")) {
      const shown = all("[data-model]:not([hidden])", section).map((each) => each.dataset.model);
      section.hidden = new Set(shown).size < 2;
    }
    for (const outer of all("section.shared:has(section.shared)"))
      outer.hidden = !all("section.shared:not([hidden])", outer).length;
    all("[data-meetings]").forEach((paragraph) => tellMeetings(paragraph, pair));
    const isPair = pair.every(Boolean) && pair[0] !== pair[1];
    const apart = "No collection compares the two, so their figures are not set side by side.";
    const areApart = !all("section.shared:not([hidden])").length;
    status.textContent = isPair ? (areApart ? apart : "") : "Choose two different models.";
  }

  const asked = new URLSearchParams(location.search);
  for (const chooser of choosers) {
    chooser.value = asked.get(chooser.name) ?? "";
    if (chooser.selectedIndex < 0) chooser.value = "";
    chooser.onchange = () => {
      const chosen = new URLSearchParams(choosers.map(({ name, value }) => [name, value]));
      history.replaceState(null, "", `?${chosen}`);
      show();
    };
  }
  show();
})();
