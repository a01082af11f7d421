// Sets figures and bubbles on the map's ground, each as near its place as the others leave room.
/** @typedef {{x: number, y: number, width: number, height: number}} Box In pixels of the ground. */
class MapScene {
  static MOST_NAMED = 30;
  static BUBBLE_LETTERS = 80;

  /**
   * @param {HTMLElement} ground
   * @param {{name: string, model: string, lab: string}[]} agents
   */
  constructor(ground, agents) {
    const { make } = Terra;
    this.ground = ground;
    this.agents = agents;
    /** @type {HTMLElement[]} */
    this.places = [...ground.querySelectorAll(".place")].map((place) => /** @type {any} */ (place));
    const firstNames = agents.map(({ name }) => name.split(" ")[0]);
    /** @type {HTMLElement[]} */
    this.walkers = agents.map(({ name, model, lab }, number) => {
      const first = firstNames[number];
      const isUnique = firstNames.indexOf(first) === firstNames.lastIndexOf(first);
      const label = make(
        "span",
        { className: "lab" },
        isUnique && !first.endsWith(".") ? first : name,
      );
      const properties = { className: `walker ${lab}`, title: `${name}, ${model}`, hidden: true };
      return ground.appendChild(make("div", properties, make("i"), label));
    });
    ground.classList.toggle("throng", agents.length > MapScene.MOST_NAMED);
    /** @type {Map<number, {place: number, box: Box}>} By agent. Whoever stays keeps the spot. */
    this.standing = new Map();
  }

  /**
   * @param {Box} a
   * @param {Box} b
   */
  static touch(a, b) {
    const isApart = a.x + a.width + 1 < b.x || b.x + b.width + 1 < a.x;
    return !(isApart || a.y + a.height + 1 < b.y || b.y + b.height + 1 < a.y);
  }

  /**
   * @param {Element} element
   * @returns {Box}
   */
  boxOf(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const ground = this.ground.getBoundingClientRect();
    return { x: x - ground.x, y: y - ground.y, width, height };
  }

  /**
   * The free spot for an element whose middle is nearest to a point, sought along a spiral.
   * @param {Element} element
   * @param {{x: number, y: number}} point
   * @param {Box[]} taken
   * @param {number} reach
   */
  freeSpot(element, point, taken, reach) {
    const { width, height } = this.boxOf(element);
    const { clientWidth, clientHeight } = this.ground;
    for (let turn = 0, radius = 0; radius <= reach; turn += 1, radius = 6 * Math.sqrt(turn)) {
      const x = point.x - width / 2 + radius * Math.cos(turn * 2.4);
      const y = point.y - height / 2 + radius * Math.sin(turn * 2.4);
      const box = {
        x: Math.max(2, Math.min(x, clientWidth - width - 2)),
        y: Math.max(2, Math.min(y, clientHeight - height - 2)),
        width,
        height,
      };
      if (!taken.some((other) => MapScene.touch(box, other))) return box;
    }
    return null;
  }

  /**
   * @param {HTMLElement} element
   * @param {{x: number, y: number}} corner
   */
  static put(element, { x, y }) {
    Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
  }

  figures() {
    return [...this.standing.values()].map(({ box }) => box);
  }

  /** @param {number[]} where Each agent's place, or -1. */
  placeWalkers(where) {
    for (const [agent, { place }] of this.standing)
      if (where[agent] !== place) this.standing.delete(agent);
    where.forEach((place, agent) => {
      const walker = this.walkers[agent];
      walker.hidden = place < 0;
      if (place < 0 || this.standing.has(agent)) return;
      const { x, y, width, height } = this.boxOf(this.places[place]);
      const door = { x: x + width / 2, y: y + height * 0.7 };
      const name = this.boxOf(/** @type {Element} */ (this.places[place].lastElementChild));
      const box =
        this.freeSpot(walker, door, [name, ...this.figures()], 130) ??
        /** @type {Box} */ (this.freeSpot(walker, door, [], 0));
      this.standing.set(agent, { place, box });
      MapScene.put(walker, box);
    });
    this.thinPlaceNames(where);
  }

  /**
   * Moves a name in from the map's edge, and gives its box.
   * @param {HTMLElement} name
   */
  keptInside(name) {
    name.style.marginLeft = "";
    const box = this.boxOf(name);
    const shift = Math.max(0, -box.x) + Math.min(0, this.ground.clientWidth - box.x - box.width);
    name.style.marginLeft = `${shift}px`;
    return { ...box, x: box.x + shift };
  }

  /**
   * A name that would touch another is left out. Those of places with someone in come first.
   * @param {number[]} where
   */
  thinPlaceNames(where) {
    const taken = this.figures();
    const names = [...new Set([...where.filter((place) => place >= 0), ...this.places.keys()])]
      .map((place) => /** @type {Element} */ (this.places[place].lastElementChild))
      .map((name) => ({ name, box: this.keptInside(/** @type {HTMLElement} */ (name)) }));
    for (const { name, box } of names) {
      const isCrowded = taken.some((other) => MapScene.touch(box, other));
      name.classList.toggle("crowded", isCrowded);
      if (!isCrowded) taken.push(box);
    }
  }

  /**
   * A bubble for each line, the latest first, for as long as there is room.
   * @param {{agent: number, text: string}[]} lines
   */
  showBubbles(lines) {
    for (const old of this.ground.querySelectorAll(".bubble, .tail")) old.remove();
    const speakers = lines.map(({ agent }) => agent);
    this.walkers.forEach((walker, agent) =>
      walker.classList.toggle("speaking", speakers.includes(agent)),
    );
    /** @type {Box[]} */
    const bubbles = [];
    for (const { agent, text } of lines) {
      const figure = this.standing.get(agent)?.box;
      const box = figure && this.addBubble(agent, text, figure, bubbles);
      if (box) bubbles.push(box);
    }
  }

  /**
   * @param {number} agent
   * @param {string} text
   * @param {Box} figure
   * @param {Box[]} bubbles
   */
  addBubble(agent, text, figure, bubbles) {
    const { make } = Terra;
    const { name, lab } = this.agents[agent];
    const words = make("bdi", {}, Terra.cut(text, MapScene.BUBBLE_LETTERS));
    const bubble = make("div", { className: `bubble ${lab}` }, make("b", {}, name), words);
    this.ground.append(bubble);
    const head = { x: figure.x + figure.width / 2, y: figure.y };
    const above = { x: head.x, y: head.y - 36 };
    const box =
      this.freeSpot(bubble, above, [...bubbles, ...this.figures()], 200) ??
      this.freeSpot(bubble, above, [...bubbles, figure], 200);
    if (!box) return bubble.remove();
    MapScene.put(bubble, box);
    const across = box.x + box.width / 2 - head.x;
    const down = box.y + box.height / 2 - head.y;
    const style = `width:${Math.hypot(across, down)}px;rotate:${Math.atan2(down, across)}rad`;
    MapScene.put(this.ground.appendChild(make("div", { className: `tail ${lab}`, style })), head);
    return box;
  }
}
