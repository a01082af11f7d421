// Saves a chart as SVG or PNG, with its title and all that a reader must know of it.
const Pictures = (() => {
  const { make } = Terra;
  const SVG = "http://www.w3.org/2000/svg";
  const MARGIN = 16;
  const PNG_SCALE = 3;
  const FONT = "Helvetica, Arial, sans-serif";
  const DRAWN_STYLES = ["fill", "stroke", "stroke-width", "opacity", "font-size", "text-anchor"];

  /**
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   */
  function shape(tag, attributes) {
    const element = document.createElementNS(SVG, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    return element;
  }

  /**
   * SVG does not wrap text.
   * @param {string} text
   * @param {string} font
   * @param {number} width
   */
  function wrapped(text, font, width) {
    const ruler = make("canvas").getContext("2d");
    ruler.font = font;
    /** @type {string[]} */
    const rows = [];
    for (const word of text.trim().split(/\s+/).filter(Boolean)) {
      const longer = `${rows.at(-1)} ${word}`;
      if (rows.length && ruler.measureText(longer).width <= width) rows[rows.length - 1] = longer;
      else rows.push(word);
    }
    return rows;
  }

  /**
   * The drawing under the chart's title and caption, and above its caveats.
   * @param {Element} chart
   * @param {Element} drawing
   */
  function framed(chart, drawing) {
    const color = (/** @type {string} */ name) => getComputedStyle(chart).getPropertyValue(name);
    const width = Number(drawing.getAttribute("width"));
    const picture = shape("svg", { width: width + 2 * MARGIN, "font-family": FONT });
    picture.append(shape("rect", { width: "100%", height: "100%", fill: color("--paper") }));
    let y = MARGIN;

    /**
     * @param {Element | null} source
     * @param {number} size
     * @param {string} ink
     */
    function write(source, size, ink) {
      for (const row of wrapped(source?.textContent ?? "", `${size}px ${FONT}`, width)) {
        y += Math.round(size * 1.4);
        const text = shape("text", { x: MARGIN, y, "font-size": size, fill: color(ink) });
        picture.appendChild(text).textContent = row;
      }
    }

    write(chart.querySelector("h3"), 18, "--ink");
    write(chart.querySelector(":scope > .finding"), 14, "--ink");
    write(chart.querySelector(":scope > .caption"), 13, "--muted");
    drawing.setAttribute("x", `${MARGIN}`);
    drawing.setAttribute("y", `${y + 8}`);
    picture.append(drawing);
    y += 8 + Number(drawing.getAttribute("height"));
    const caveats = chart.closest(".terra, article")?.querySelectorAll("[data-stand-in]") ?? [];
    for (const note of [chart.querySelector(".reliability span"), ...caveats])
      write(note, 12, "--muted");
    picture.setAttribute("height", `${y + MARGIN}`);
    return picture;
  }

  /**
   * A copy of one of the page's own drawings, which no longer needs the page's styles.
   * @param {SVGSVGElement} original
   */
  function standalone(original) {
    const copy = /** @type {SVGSVGElement} */ (original.cloneNode(true));
    const parts = copy.querySelectorAll("*");
    original.querySelectorAll("*").forEach((part, n) => {
      const style = getComputedStyle(part);
      for (const name of DRAWN_STYLES) parts[n].setAttribute(name, style.getPropertyValue(name));
      parts[n].removeAttribute("href");
    });
    copy.setAttribute("width", `${original.viewBox.baseVal.width}`);
    copy.setAttribute("height", `${original.viewBox.baseVal.height}`);
    return copy;
  }

  /** @param {Blob} svg */
  async function asPng(svg) {
    const image = make("img", {
      src: `data:image/svg+xml,${encodeURIComponent(await svg.text())}`,
    });
    await image.decode();
    const canvas = make("canvas", {
      width: image.width * PNG_SCALE,
      height: image.height * PNG_SCALE,
    });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((resolve) => canvas.toBlob(resolve));
  }

  /**
   * The buttons that save a chart.
   * @param {Element} chart
   * @param {() => Element | Promise<Element>} draw Gives an SVG with a width and a height.
   */
  function buttons(chart, draw) {
    /** @param {string} format */
    async function save(format) {
      const source = new XMLSerializer().serializeToString(framed(chart, await draw()));
      const svg = new Blob([source], { type: "image/svg+xml" });
      const href = URL.createObjectURL(format === "svg" ? svg : await asPng(svg));
      make("a", { href, download: `${chart.id || "chart"}.${format}` }).click();
    }

    const each = ["svg", "png"].map((format) =>
      make(
        "button",
        { className: "button", onclick: () => save(format) },
        `Save ${format.toUpperCase()}`,
      ),
    );
    return make("div", { className: "saving" }, ...each);
  }

  for (const drawing of document.querySelectorAll(".chart > svg")) {
    const chart = /** @type {Element} */ (drawing.parentElement);
    drawing.after(buttons(chart, () => standalone(/** @type {SVGSVGElement} */ (drawing))));
  }

  return { buttons };
})();
