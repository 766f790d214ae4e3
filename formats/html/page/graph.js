// The graph of the first pairs of the table. Files stand in rows, in the order
// of their paths, so labels never collide and folders stay together.

/** @typedef {{x: number, y: number, side: number}} Position */

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @type {(text: string, size: number) => number} */
function textWidth(text, size) {
  ruler.font = `${size}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

/**
 * Shortens a label from its start, by whole folders where it can.
 * @type {(text: string, size: number, room: number) => string}
 */
function fit(text, size, room) {
  let short = visible(text);
  while (short.length > 2 && textWidth(short, size) > room) {
    const rest = short.replace(/^…\/?/, "");
    short = /\/./.test(rest) ? "…" + rest.slice(rest.indexOf("/")) : "…" + [...rest].slice(1).join("");
  }
  return short;
}

/**
 * Returns the longest head of a list of pairs that stays readable.
 * @type {(pairs: Pair[], mostFiles: number) => Pair[]}
 */
function readableHead(pairs, mostFiles) {
  const files = new Set();
  const end = pairs.findIndex((pair, i) => i === mostFiles + 4 || files.add(pair.a).add(pair.b).size > mostFiles);
  return end < 0 ? pairs : pairs.slice(0, end);
}

/**
 * Places files round a ring, or down one side where there is no room for two.
 * @param {Entry[]} files
 * @param {number} width
 * @param {boolean} ring
 */
function layOutFiles(files, width, ring) {
  const rows = ring ? Math.ceil(files.length / 2) : files.length;
  const step = 35;
  const height = rows * step;
  const labels =
    16 + Math.max(...files.flatMap(({ name }) => [textWidth(nameOf(name), 13), textWidth(folderOf(name), 11)]));
  // The lines get the room that the labels leave, within reason.
  const centre = ring ? width / 2 : Math.max(width * 0.24, Math.min(width - labels, width * 0.45));
  const radius = ring ? Math.max(width * 0.14, Math.min(width / 2 - labels, 230)) : 0;
  const reach = ring ? radius : 1.3 * centre;

  /** @type {(file: Entry) => Position} */
  function place(file) {
    const i = files.indexOf(file);
    const side = ring && i < rows ? -1 : 1;
    const row = i < rows ? i : 2 * rows - 1 - i;
    const latitude = (2 * row + 1) / rows - 1;
    return { x: centre + side * radius * Math.sqrt(1 - 0.6 * latitude ** 2), y: (row + 0.5) * step, side };
  }

  /** @type {(pair: Pair) => string} */
  function curve(pair) {
    const p = place(pair.a);
    const q = place(pair.b);
    // The further apart two files on one side are, the deeper their line bows.
    const bow = p.side === q.side ? reach * Math.sqrt(Math.abs(p.y - q.y) / height) : Math.abs(p.x - q.x) / 2;
    /** @type {(from: Position, to: Position) => [number, number]} */
    const handle = (from, to) => [from.x - from.side * bow, from.y + (to.y - from.y) * 0.1];
    const path = d3.path();
    path.moveTo(p.x, p.y);
    path.bezierCurveTo(...handle(p, q), ...handle(q, p), q.x, q.y);
    return path.toString();
  }
  return { place, curve, rows, height };
}

/**
 * @param {Counts} counts
 * @param {Pair[]} ranked At least one.
 */
function drawGraph({ repo, commits }, ranked) {
  const width = byId("view").clientWidth - 40;
  const ring = width >= 560;
  const pairs = readableHead(ranked, ring ? 18 : 10);
  const files = d3.sort(
    new Set(pairs.flatMap((pair) => [pair.a, pair.b])),
    (file) => file.folder,
    (file) => file.name,
  );
  const { place, curve, rows, height } = layOutFiles(files, width, ring);
  const svg = d3
    .create("svg")
    .attr("id", "graph")
    .attr("viewBox", [0, 0, width, height])
    .attr("width", width)
    .attr("role", "group")
    .attr("aria-label", "Graph of the first pairs");

  const [weakest = 0, strongest = 0] = d3.extent(pairs, (pair) => pair.shared);
  const thickness = d3.scaleLinear([weakest, strongest], [1.5, strongest > weakest ? 7 : 3]);
  const lines = svg.append("g").selectAll("path").data(pairs.toReversed()).join("path");
  lines
    .attr("class", (pair) => (pair.a.folder === pair.b.folder ? "line" : "line cross"))
    .attr("d", curve)
    .attr("stroke-width", (pair) => thickness(pair.shared))
    .append("title")
    .text(({ a, b, shared }) => `${visible(a.name)} and ${visible(b.name)}: ${count(shared, `shared ${repo.unit}`)}`);

  /** @type {Drawing} */
  const nodes = svg.append("g").selectAll("a").data(files).join("a");
  nodes
    .attr("class", "node")
    .attr("href", (file) => addressWith({ ...NO_PANEL, file: file.name }))
    .attr("transform", (file) => `translate(${place(file).x},${place(file).y})`)
    .attr("text-anchor", (file) => (place(file).side < 0 ? "end" : "start"))
    .on("pointerenter focus", (_, file) => lines.classed("faded", (pair) => pair.a !== file && pair.b !== file))
    .on("pointerleave blur", () => lines.classed("faded", false));
  nodes.append("title").text((file) => `${visible(file.name)}: ${count(commits[file.id], repo.unit)}`);
  nodes.append("circle").attr("r", 5);
  /** @type {(file: Entry) => number} */
  const room = (file) => (place(file).side < 0 ? place(file).x : width - place(file).x) - 14;
  /** @type {(part: (path: string) => string, size: number) => Drawing} */
  const label = (part, size) =>
    nodes
      .append("text")
      .attr("x", (file) => place(file).side * 12)
      .style("font-size", `${size}px`)
      .text((file) => fit(part(file.name), size, room(file)));
  label(nameOf, 13).attr("y", (file) => (folderOf(file.name) ? -1 : 4));
  label(folderOf, 11).attr("y", 12).attr("class", "muted");
  const marks = nodes.nodes();
  const grid = d3.range(rows).map((row) => [marks[row], marks[2 * rows - 1 - row]].filter(Boolean));
  steerByArrows(grid, marks[0]);

  const most = count(strongest, `shared ${repo.unit}`);
  const widths =
    strongest > weakest
      ? [legendKey("stroke thin", number(weakest)), legendKey("stroke thick", most)]
      : [`${most} each`];
  return card(
    pairs.length === 1 ? "The first pair" : `The first ${pairs.length} pairs`,
    /** @type {SVGElement} */ (svg.node()),
    element(
      "div",
      { className: "legend" },
      legendKey("stroke cross", "across folders"),
      legendKey("stroke", "in one folder"),
      ...widths,
    ),
  );
}
