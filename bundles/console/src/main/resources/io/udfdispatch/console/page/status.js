// Everything from the host goes into text nodes. The types mirror the records in StatusPage.java.

/**
 * @typedef {{title: string, isAmount: boolean}} Column
 * @typedef {{columns: Column[], rows: string[][], leftOut: number}} Rows
 * @typedef {{agoMillis: number, in: number, out: number}} Point
 * @typedef {{running: number, waiting: number, workers: number, residentBytes: number,
 *   finished: number, failed: number}} Figures
 * @typedef {{id: number, atMillis: number, times: number, kind: string, scope: string,
 *   subject: string, specification: string, summary: string, traceback: string,
 *   lastOutput: string}} Incident
 * @typedef {{complaints: string[], warnings: string[], figures: Figures, throughput: Point[],
 *   dispatchers: Rows, draining: Rows, functions: Rows, pools: Rows, failures: Incident[]}} Status
 */

const REFRESH_MILLIS = 2000;
const PATIENCE_MILLIS = 6000;
const MINUTE_MILLIS = 60_000;
const UNAUTHORIZED = 401;

/** @type {Record<string, string>} */
const STATE_TONES = { serving: "good", draining: "warning" };

/** What each part shows now, as JSON. @type {Map<string, string>} */
const shown = new Map();

/** @type {Date | undefined} */
let lastHeard;

/** @param {string} selector */
function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Node[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/** @param {number} amount */
function bytes(amount) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const unit = Math.min(Math.floor(Math.log2(Math.max(amount, 1)) / 10), units.length - 1);
  return `${Number((amount / 1024 ** unit).toFixed(1))} ${units[unit]}`;
}

/** @param {Date} date */
function time(date) {
  const today = date.toDateString() === new Date().toDateString();
  return today ? date.toLocaleTimeString() : date.toLocaleString();
}

/**
 * Redraws a part only if its data has changed, so that selected text stays selected.
 *
 * @template T
 * @param {string} selector
 * @param {T} data
 * @param {(data: T) => Node[]} draw
 */
function update(selector, data, draw) {
  const json = JSON.stringify(data);
  if (shown.get(selector) !== json) {
    shown.set(selector, json);
    const part = find(selector);
    const scrolled = part.scrollLeft;
    part.replaceChildren(...draw(data));
    part.scrollLeft = scrolled;
  }
}

/** @param {Figures} figures */
function drawFigures(figures) {
  /** @type {(title: string, value: string | number, tone?: string) => Node} */
  const figure = (title, value, tone = "") =>
    element("div", "figure", element("dt", "", title), element("dd", tone, value.toLocaleString()));
  return [
    figure("Sessions running", figures.running),
    figure("Sessions waiting", figures.waiting, figures.waiting ? "warning" : ""),
    figure("Finished", figures.finished),
    figure("Failed", figures.failed, figures.failed ? "bad" : ""),
    figure("Workers", figures.workers),
    figure("Workers' memory", bytes(figures.residentBytes)),
  ];
}

/** @param {Point[]} points */
function drawChart(points) {
  const latest = points.at(-1);
  if (!latest) {
    return [element("p", "quiet", "Measuring.")];
  }
  const span = Math.max(MINUTE_MILLIS, points[0].agoMillis);
  const minutes = Number((span / MINUTE_MILLIS).toFixed(1));
  const peak = Math.max(1024, ...points.flatMap((point) => [point.in, point.out]));
  const top = 2 ** Math.ceil(Math.log2(peak));
  /** @param {Point} point */
  const x = (point) => 100 - (100 * point.agoMillis) / span;
  /** @param {"in" | "out"} direction */
  const series = (direction) => {
    const path = points.map((point) => `${x(point)},${100 - (100 * point[direction]) / top}`);
    const area = [`${x(points[0])},100`, ...path, "100,100"];
    return [
      shape("polygon", { class: direction, points: area.join(" ") }),
      shape("polyline", { class: direction, points: path.join(" ") }),
    ];
  };
  const legend = element(
    "span",
    "",
    element("span", "legend in", `In ${bytes(latest.in)}/s`),
    element("span", "legend out", `Out ${bytes(latest.out)}/s`),
  );
  const chart = shape(
    "svg",
    {
      viewBox: "0 -1 100 102",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `Bytes a second to and from workers, over ${minutes} min`,
    },
    ...[0, 50, 100].map((y) => shape("line", { x1: 0, x2: 100, y1: y, y2: y })),
    ...series("in"),
    ...series("out"),
  );
  return [
    element("div", "spread", `${bytes(top)}/s`, legend),
    chart,
    element("div", "spread", `${minutes} min ago`, element("span", "", "now")),
  ];
}

/**
 * @param {Column} column
 * @param {string} text
 */
function drawCell(column, text) {
  if (column.title === "State") {
    return element("td", "", element("span", `badge ${STATE_TONES[text] ?? ""}`, text));
  }
  if (column.title === "Trouble" && text) {
    return element("td", "", element("span", "badge bad", text));
  }
  const cell = element("td", column.isAmount ? "amount" : "", text);
  cell.title = text;
  return cell;
}

/**
 * @param {Rows} table
 * @param {string} whenEmpty
 */
function drawTable({ columns, rows, leftOut }, whenEmpty) {
  if (rows.length === 0) {
    return [element("p", "quiet", whenEmpty)];
  }
  const titles = columns.map(({ title, isAmount }) =>
    element("th", isAmount ? "amount" : "", title),
  );
  const body = rows.map((row) =>
    element("tr", "", ...row.map((text, index) => drawCell(columns[index], text))),
  );
  const head = element("thead", "", element("tr", "", ...titles));
  const table = element("table", "", head, element("tbody", "", ...body));
  const rest = `And ${leftOut.toLocaleString()} more. The shell's commands list them all.`;
  return leftOut ? [table, element("p", "quiet", rest)] : [table];
}

/**
 * @param {Incident} failure
 * @param {number} index
 */
function drawFailure(failure, index) {
  const times = failure.times > 1 ? `, ${failure.times.toLocaleString()} times` : "";
  const summary = element(
    "summary",
    "",
    element("span", `badge ${failure.kind === "FUNCTION" ? "warning" : "bad"}`, failure.kind),
    element(
      "span",
      "",
      element("b", "", element("bdi", "", failure.subject)),
      " on ",
      element("bdi", "", failure.specification),
      ", scope ",
      element("bdi", "", failure.scope),
    ),
    element("span", "quiet", time(new Date(failure.atMillis)) + times),
    element("span", "reason", failure.summary),
  );
  const evidence = [
    ["Traceback", failure.traceback],
    ["Last output", failure.lastOutput],
  ]
    .filter(([, text]) => text)
    .flatMap(([title, text]) => [element("h3", "", title), element("pre", "", text)]);
  const details = element("details", "", summary, ...evidence);
  if (evidence.length === 0) {
    details.append(element("p", "quiet", "It came with no output."));
  }
  details.id = `failure-${failure.id}`;
  // What the reader has opened or closed stays so. At first only the newest is open.
  const before = document.getElementById(details.id);
  details.toggleAttribute("open", before?.hasAttribute("open") ?? (index === 0 && isFirstDraw()));
  return details;
}

function isFirstDraw() {
  return document.querySelector("details") === null;
}

/**
 * @param {string} verdict
 * @param {string} tone
 */
function announce(verdict, tone) {
  find("#verdict").className = tone;
  update("#verdict", verdict, (text) => [new Text(text)]);
  document.title = `${verdict} - UDF Dispatch`;
}

/** @param {Status} status */
function show(status) {
  /** @type {(tone: string) => (lines: string[]) => Node[]} */
  const notices = (tone) => (lines) => lines.map((line) => element("p", `notice ${tone}`, line));
  update("#complaints", status.complaints, notices("bad"));
  update("#warnings", status.warnings, notices("warning"));
  update("#figures", status.figures, drawFigures);
  update("#throughput", status.throughput, drawChart);
  update("#dispatchers", status.dispatchers, (rows) => drawTable(rows, "None is installed."));
  update("#draining", status.draining, (rows) => drawTable(rows, ""));
  update("#functions", status.functions, (rows) => drawTable(rows, ""));
  update("#pools", status.pools, (rows) => drawTable(rows, "No scope has a worker or a session."));
  update("#failures", status.failures, (failures) =>
    failures.length ? failures.map(drawFailure) : [element("p", "quiet", "None.")],
  );
  find("#functions-section").hidden = status.functions.rows.length === 0;
  find("#draining-section").hidden = status.draining.rows.length === 0;
  const healthy = status.complaints.length === 0;
  announce(healthy ? "Healthy" : "Unhealthy", healthy ? "good" : "bad");
  lastHeard = new Date();
  find("#updated").textContent = `Updated ${time(lastHeard)}`;
  find("#lost").hidden = true;
  find("main").className = "";
  find("main").hidden = false;
}

/**
 * @param {string} reason
 * @param {string} advice
 */
function showLoss(reason, advice = "This page keeps trying.") {
  const age = lastHeard ? ` What you see is from ${time(lastHeard)}.` : "";
  announce("No contact", "bad");
  update("#lost", `${reason}${age} ${advice}`, (text) => [new Text(text)]);
  find("#lost").hidden = false;
  find("main").className = "stale";
}

async function refresh() {
  try {
    // The page's own query holds the token.
    const response = await fetch(`status.json${location.search}`, {
      signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
    if (response.ok) {
      show(await response.json());
    } else if (response.status === UNAUTHORIZED) {
      showLoss("The host's token has changed.", "The command udf:page gives the new address.");
    } else {
      showLoss(`The host answers with the status ${response.status}.`);
    }
  } catch {
    showLoss("The host does not answer.");
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

refresh();
