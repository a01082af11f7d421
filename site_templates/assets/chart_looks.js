// Gives a figure the colours of the page's labs and theme, and labels its values directly.
const ChartLooks = (() => {
  /** For each further model or line of a lab. No lab has one of these. */
  const SPARE_SYMBOLS = `square diamond triangle-up star cross triangle-down hexagram x pentagon
    bowtie triangle-left triangle-right star-diamond star-square`
    .split(/\s+/)
    .flatMap((shape) => [`${shape}-open`, `${shape}-open-dot`]);
  /** How far each further one's colour is moved to the page's ink, or if negative to its paper. */
  const SHADES = [0, 0.45, -0.3, 0.7, 0.25];
  const MOST_LABELLED_LINES = 13;
  const LABEL_HEIGHT = 14;
  const LETTER_WIDTH = 6.6;

  /**
   * @param {string} className
   * @param {string} name
   */
  function styleOf(className, name) {
    const probe = document.body.appendChild(Terra.make("span", { className }));
    const value = getComputedStyle(probe).getPropertyValue(name).trim();
    probe.remove();
    return value;
  }

  /**
   * Plotly cannot read `color-mix`.
   * @param {string} color As `#rrggbb`.
   * @param {number} shade
   */
  function shaded(color, shade) {
    const other = styleOf("", shade < 0 ? "--paper" : "--ink");
    const channels = [1, 3, 5].map((at) => {
      const [from, to] = [color, other].map((hex) => parseInt(hex.slice(at, at + 2), 16));
      return Math.round(from + (to - from) * Math.abs(shade));
    });
    return shade && !channels.some(Number.isNaN) ? `rgb(${channels})` : color;
  }

  /** @param {any[]} traces */
  function coloured(traces) {
    let spares = 0;
    const hues = traces.map(({ meta }) => (meta ? styleOf(meta, "--lab") : styleOf("", "--ink")));
    return traces.map((trace, number) => {
      const earlier = traces.slice(0, number).filter(({ meta }) => meta && meta === trace.meta);
      const alike = hues.slice(0, number).filter((hue) => trace.meta && hue === hues[number]);
      const color = shaded(hues[number], SHADES[alike.length % SHADES.length]);
      const symbol = earlier.length
        ? SPARE_SYMBOLS[spares++ % SPARE_SYMBOLS.length]
        : styleOf(trace.meta ?? "", "--symbol");
      return {
        ...trace,
        marker: { symbol, color, line: { width: earlier.length ? 2 : 0 }, ...trace.marker },
        line: { color, ...trace.line },
      };
    });
  }

  /**
   * Each row's value at its right, and a bar up to it where the axis starts from zero.
   * @param {any} figure
   */
  function rowLabels({ rows, layout }) {
    /** @type {[number, string, string][]} */
    const values = rows;
    const annotations = values.map(([, text], y) => {
      const place = { xref: "paper", x: 1, xanchor: "left", xshift: 8, y };
      return { ...place, text: `<b>${text}</b>`, showarrow: false };
    });
    const shapes = values.map(([value, , lab], y) => {
      const look = { fillcolor: styleOf(lab, "--lab"), opacity: 0.2, line: { width: 0 } };
      return {
        type: "rect",
        layer: "below",
        x0: 0,
        x1: value,
        y0: y - 0.33,
        y1: y + 0.33,
        ...look,
      };
    });
    return { annotations, shapes: layout.xaxis.rangemode === "tozero" ? shapes : [], room: 56 };
  }

  /**
   * Each line's name at its end, moved apart where they would touch.
   * @param {any[]} data
   * @param {number} height
   * @param {number} width
   */
  function lineLabels(data, height, width) {
    const values = data.flatMap((trace) => trace.y).filter((y) => y !== null);
    const pixels = (height - 80) / (Math.max(...values, 0) - Math.min(...values, 0) || 1);
    const letters = Math.floor(width / 3.2 / LETTER_WIDTH);
    const ends = data
      .map((trace) => ({ trace, y: trace.y.findLast((/** @type {any} */ y) => y !== null) }))
      .filter(({ y }) => y !== undefined)
      .sort((a, b) => a.y - b.y);
    let free = -Infinity;
    const placed = ends.map(({ y }) => (free = Math.max(y * pixels, free + LABEL_HEIGHT)));
    const overshoot = Math.max(0, free - Math.max(...values) * pixels - LABEL_HEIGHT);
    const annotations = ends.map(({ trace, y }, n) => {
      const name = trace.name.length > letters ? `${trace.name.slice(0, letters)}…` : trace.name;
      const yshift = Math.max(placed[n] - overshoot, n * LABEL_HEIGHT - 20) - y * pixels;
      const text = `<span style="color:${trace.line.color}">■</span> ${name}`;
      return { xref: "paper", x: 1, xanchor: "left", y, yshift, text, showarrow: false };
    });
    const longest = Math.min(letters, Math.max(0, ...ends.map(({ trace }) => trace.name.length)));
    return { annotations, shapes: [], room: 24 + LETTER_WIDTH * longest };
  }

  /**
   * @param {any} figure
   * @param {number} width
   */
  function styled(figure, width) {
    const [ink, rule, font] = ["--ink", "--rule", "--sans"].map((name) => styleOf("", name));
    const data = coloured(structuredClone(figure.data));
    const isOfLines = data.every((trace) => trace.mode?.includes("lines") && trace.name);
    const hasLineLabels = isOfLines && data.length <= MOST_LABELLED_LINES;
    let labels = { annotations: figure.layout.annotations, shapes: figure.layout.shapes, room: 10 };
    if (figure.rows) labels = rowLabels(figure);
    if (hasLineLabels) labels = lineLabels(data, figure.layout.height, width);
    const axis = { gridcolor: rule, zerolinecolor: rule, automargin: true, fixedrange: true };
    const layout = {
      ...figure.layout,
      annotations: labels.annotations,
      shapes: labels.shapes,
      xaxis: { ...axis, ...figure.layout.xaxis },
      yaxis: { ...axis, ...figure.layout.yaxis },
      font: { color: ink, family: font, size: width < 500 ? 11 : 12 },
      margin: { t: 26, r: labels.room, b: 30, l: 10 },
      showlegend: !hasLineLabels,
      legend: { orientation: "h", x: 1, xanchor: "right", y: 1, yanchor: "bottom" },
      hovermode: "closest",
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
    };
    return { data, layout };
  }

  /**
   * Bars of one colour, as are those of a lab's models, each get a pattern of their own.
   * @param {Element} group Of small charts, in all of which a name keeps its pattern.
   */
  function patternBars(group) {
    /** @type {Map<string, string[]>} */
    const namesByColor = new Map();
    for (const bar of /** @type {NodeListOf<HTMLElement>} */ (group.querySelectorAll(".bar"))) {
      const color = getComputedStyle(bar).getPropertyValue("--lab");
      const names = [...new Set([...(namesByColor.get(color) ?? []), bar.dataset.name ?? ""])];
      namesByColor.set(color, names);
      const earlier = names.indexOf(bar.dataset.name ?? "");
      if (!earlier) continue;
      bar.style.setProperty("--slant", `${45 * earlier}deg`);
      bar.style.setProperty("--stripe", `${1 + Math.ceil(earlier / 4) * 2}px`);
      bar.classList.add("striped");
    }
  }

  document.querySelectorAll(".small-charts").forEach(patternBars);
  return { styled };
})();
