// Draws the report's charts. Names from the trace are only ever set as text.

/** @typedef {(number | null)[]} Series One value for each step of a timeline. */
/** @typedef {{name: string, delivered: Series, target?: Series}} ShareSeries */
/**
 * @typedef {object} Timeline
 * @property {number} step_seconds
 * @property {Series} waiting_jobs
 * @property {Record<string, Series>} cpus
 * @property {ShareSeries[]} shares
 */
/** @typedef {{name: string, length_seconds: number, timeline: Timeline}} Result */
/** @typedef {{label: string, values: Series, style: object}} Line */
/** @typedef {{max: number, format: (value: number) => string, stacked?: boolean}} Axis */
/** @typedef {{dataset: {label: string}, parsed: {x: number, y: number}}} Hovered */
/** @typedef {(new (canvas: HTMLCanvasElement, config: object) => object)} ChartClass */

const Chart = /** @type {{Chart: ChartClass}} */ (/** @type {unknown} */ (window)).Chart;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Result[]} */
const results = JSON.parse(byId("report").textContent || "").results;
const longestSeconds = Math.max(1, ...results.map((result) => result.length_seconds));
const timeUnit = [
  { name: "day", seconds: 86400 },
  { name: "hour", seconds: 3600 },
  { name: "min", seconds: 60 },
].find((unit) => longestSeconds >= 3 * unit.seconds) || { name: "second", seconds: 1 };
const shareColours = ["#3f7fc4", "#ee9a2f", "#2fa886", "#d9605a", "#a974cf", "#9a8a4a"];

/** @param {string} name */
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
/** @param {number} value */
const rounded = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });
/** @param {number} fraction */
const percent = (fraction) => `${rounded(100 * fraction)}%`;
/** @param {number} time */
const moment = (time) => `${timeUnit.name} ${rounded(time)}`;
/** @param {Series[]} series */
const highest = (series) => Math.max(0, ...series.flat().map((value) => value || 0));

/**
 * @param {HTMLElement} parent
 * @param {string} tag
 * @param {{className?: string, textContent?: string}} properties
 */
function append(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/**
 * Each value holds for a whole step, so it stands at the step's middle.
 * @param {Result} result
 * @param {Series} values
 */
function points(result, values) {
  const step = result.timeline.step_seconds;
  const middles = values.map((y, index) => {
    const end = Math.min((index + 1) * step, result.length_seconds);
    return { x: (index * step + end) / 2 / timeUnit.seconds, y };
  });
  const last = { x: result.length_seconds / timeUnit.seconds, y: values[values.length - 1] };
  return values.length > 0 ? [{ x: 0, y: values[0] }, ...middles, last] : [];
}

/** @param {Axis} axis */
function scales(axis) {
  const ticks = { color: colour("faint"), font: { size: 11 }, maxRotation: 0 };
  return {
    x: {
      type: "linear",
      min: 0,
      max: longestSeconds / timeUnit.seconds,
      grid: { display: false },
      ticks: { ...ticks, callback: moment, maxTicksLimit: 8, includeBounds: false },
    },
    y: {
      min: 0,
      [axis.stacked ? "max" : "suggestedMax"]: axis.max,
      stacked: axis.stacked,
      grid: { color: colour("line"), drawBorder: false },
      ticks: { ...ticks, callback: axis.format, maxTicksLimit: axis.stacked ? 5 : 3 },
      // One width for all, so that the charts' times line up.
      afterFit: (/** @type {{width: number}} */ scale) => (scale.width = 52),
    },
  };
}

/**
 * @param {HTMLElement} card
 * @param {Result} result
 * @param {string} title
 * @param {Line[]} lines
 * @param {Axis} axis
 */
function draw(card, result, title, lines, axis) {
  append(card, "h4", { textContent: title });
  const frame = append(card, "div", { className: axis.stacked ? "chart tall" : "chart" });
  const canvas = /** @type {HTMLCanvasElement} */ (append(frame, "canvas", {}));
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", `${title} over time, under ${result.name}`);
  const callbacks = {
    title: (/** @type {Hovered[]} */ items) => moment(items[0].parsed.x),
    label: (/** @type {Hovered} */ item) => `${item.dataset.label}: ${axis.format(item.parsed.y)}`,
  };
  const datasets = lines.map(({ label, values, style }) => ({
    label,
    data: points(result, values),
    ...style,
  }));
  new Chart(canvas, {
    type: "line",
    data: { datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      elements: { point: { radius: 0 }, line: { borderWidth: 1.5 } },
      plugins: { legend: { display: false }, tooltip: { callbacks } },
      scales: scales(axis),
    },
  });
}

/** @param {string} tint A colour as #rrggbb. */
const area = (tint) => ({ borderColor: tint, backgroundColor: `${tint}40`, fill: "origin" });

/**
 * @param {HTMLElement} card
 * @param {Result} result
 */
function drawMachine(card, result) {
  /** @type {NodeListOf<HTMLElement>} */
  const legend = document.querySelectorAll("[data-use]");
  const uses = Array.from(legend, (entry, index) => {
    const use = entry.dataset.use || "";
    entry.style.setProperty("--swatch", `var(--${use})`);
    return {
      label: entry.textContent || "",
      values: result.timeline.cpus[use],
      style: { backgroundColor: colour(use), borderWidth: 0, fill: index > 0 ? "-1" : "origin" },
    };
  });
  draw(card, result, "CPUs", uses, { max: 1, format: percent, stacked: true });

  const values = result.timeline.waiting_jobs;
  const max = highest(results.map((each) => each.timeline.waiting_jobs));
  const waiting = { label: "Waiting", values, style: area(colour("faint")) };
  draw(card, result, "Waiting jobs", [waiting], { max, format: rounded });
}

/**
 * @param {HTMLElement} card
 * @param {Result} result
 */
function drawShares(card, result) {
  const everyShare = results.flatMap((each) => each.timeline.shares);
  result.timeline.shares.forEach((share, index) => {
    const tint = shareColours[index];
    /** @type {Line[]} */
    const lines = [{ label: "Delivered", values: share.delivered, style: area(tint) }];
    if (share.target) {
      const style = { borderColor: colour("text"), borderDash: [4, 3], borderWidth: 1, order: -1 };
      lines.push({ label: "Target", values: share.target, style });
    }
    const alike = everyShare.filter((each) => each.name === share.name);
    const max = highest(alike.flatMap((each) => [each.delivered, each.target || []]));
    draw(card, result, share.name, lines, { max, format: percent });
  });
}

/**
 * @param {string} id
 * @param {(card: HTMLElement, result: Result) => void} drawCard
 */
function fillSection(id, drawCard) {
  // All cards come first, so that each chart is drawn once, at its final width.
  const cards = results.map(() => append(byId(id), "div", { className: "card" }));
  results.forEach((result, index) => {
    append(cards[index], "h3", { textContent: result.name });
    drawCard(cards[index], result);
  });
}

fillSection("machine", drawMachine);
fillSection("shares", drawShares);
