// The report's explorer. Users' text reaches the page only as text nodes, or on the canvas.
(() => {
  "use strict";
  const PAGE_ROWS = 12;
  const SHAPES = ["circle", "rect", "rectRot", "triangle"];
  const part = (name) => document.getElementById(`explore-${name}`);
  const data = JSON.parse(part("data").textContent);
  const count = data.condition.codes.length;
  const level = (column, row) => column.levels[column.codes[row]] ?? "";
  const probe = () => data.probes[part("probe").value];
  const state = { rows: [], page: 0, order: 0, chosen: null };

  function element(tag, attributes = {}, ...children) {
    const isSvg = ["svg", "path", "text"].includes(tag);
    const made = isSvg
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  function offer(name, labels, any) {
    const select = part(name);
    select.replaceChildren(...(any ? [new Option(any, "")] : []));
    labels.forEach((label, index) => select.add(new Option(label, index)));
    select.closest("label").hidden = labels.length < (any ? 1 : 2);
  }

  // A search ignores case and accents, and the space that parts a word from its punctuation.
  const folded = (text) =>
    text.normalize("NFD").replace(/\p{M}|\s+(?=\p{P})|(?<=\p{P})\s+/gu, "").toLowerCase();
  let foldedTexts = null;

  function matchingRows() {
    const { found, values } = probe();
    const tests = [];
    const must = (name, codes) => {
      const { value } = part(name);
      if (value !== "") tests.push((row) => +codes[row] === +value);
    };
    must("condition", data.condition.codes);
    must("pair", data.pair.codes);
    if (data.items.length) must("level", data.items[part("item").value].codes);
    if (found) must("path", found);
    const wanted = folded(part("search").value.trim());
    if (wanted) {
      foldedTexts ??= data.text.levels.map(folded);
      tests.push((row) => foldedTexts[data.text.codes[row]]?.includes(wanted));
    }
    const rows = [...Array(count).keys()].filter((row) => tests.every((test) => test(row)));
    const isBlank = (row) => values[row] === null;
    if (!state.order) return rows;
    return rows.sort((a, b) => isBlank(a) - isBlank(b) || state.order * (values[a] - values[b]));
  }

  const isTarget = (row, at) => data.targets.some((places) => places[row] === at);

  function sentence(row) {
    if (!data.text) {
      const items = data.items.map((item) => `${item.name} ${level(item, row)}`);
      return [items.join(", ") || `Row ${row + 1}`];
    }
    const words = level(data.text, row).split(" ");
    let quotes = 0;
    const opens = words.map((word) => word === "(" || (word === '"' && ++quotes % 2 === 1));
    const closes = (word, at) => !opens[at] && /^([.,;?!]+|[)"])$/.test(word);
    return words.flatMap((word, at) => [
      at && !opens[at - 1] && !closes(word, at) ? " " : "",
      isTarget(row, at) ? element("b", {}, word) : word,
    ]);
  }

  function shownValue(row) {
    const value = probe().values[row];
    if (value === null) return "–";
    return Number.isInteger(value) || Math.abs(value) < 0.01 ? `${value}` : value.toFixed(3);
  }

  function drawTable() {
    const first = state.page * PAGE_ROWS;
    const rows = state.rows.slice(first, first + PAGE_ROWS);
    const { found } = probe();
    part("rows").replaceChildren(
      ...rows.map((row) => {
        const button = element("button", { type: "button", dir: "auto" }, ...sentence(row));
        const cells = [
          element("td", { class: "wrap" }, button),
          element("td", { class: "text wrap" }, level(data.condition, row)),
          element("td", {}, shownValue(row)),
          ...(found ? [element("td", {}, +found[row] ? "yes" : "no")] : []),
        ];
        const line = element("tr", { "data-row": row }, ...cells);
        line.addEventListener("click", () => choose(row));
        return line;
      }),
    );
    const [from, to, all] = [first + 1, first + rows.length, state.rows.length].map((number) =>
      number.toLocaleString("en"),
    );
    part("count").textContent = rows.length ? `${from} to ${to} of ${all}` : "Nothing matches.";
    // Not `disabled`, which would take the keyboard's place on the page away.
    part("previous").ariaDisabled = first === 0;
    part("next").ariaDisabled = first + PAGE_ROWS >= state.rows.length;
    markChosen();
  }

  function markChosen() {
    for (const line of part("rows").children) {
      line.querySelector("button").ariaPressed = +line.dataset.row === state.chosen;
    }
  }

  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = "bold 15px system-ui, sans-serif";

  function arcs(row, heads) {
    const words = level(data.text, row).split(" ");
    let width = 0;
    const centres = words.map((word) => {
      const own = ruler.measureText(word).width + 14;
      return (width += own) - own / 2;
    });
    const edges = heads.flatMap((head, word) => (head < 0 ? [] : [[word, head]]));
    const rise = ([a, b]) => Math.abs(centres[a] - centres[b]) ** 0.72;
    const base = 6 + Math.max(0, ...edges.map(rise));
    const paths = edges.map((edge) => {
      const [left, right] = edge.map((at) => centres[at]).sort((a, b) => a - b);
      return element("path", {
        d: `M${left} ${base}A${(right - left) / 2} ${rise(edge)} 0 0 1 ${right} ${base}`,
        class: edge.every((at) => isTarget(row, at)) ? "target" : "",
        "data-edge": edge.join(" "),
      });
    });
    const labels = words.map((word, at) =>
      element("text", { x: centres[at], y: base + 17, class: isTarget(row, at) ? "target" : "" }, word),
    );
    const spoken = edges.map((edge) => edge.map((at) => words[at]).join(" and ")).join("; ");
    return element(
      "svg",
      {
        // It shrinks to fit, down to a size that can be read, and then scrolls.
        width: Math.max(0.7 * width, Math.min(width, part("tree").clientWidth)),
        viewBox: `0 0 ${width} ${base + 24}`,
        role: "img",
        "aria-label": `It joins ${spoken}.`,
      },
      ...paths,
      ...labels,
    );
  }

  function drawTree() {
    const row = state.chosen;
    if (row === null) return part("tree").replaceChildren();
    const { tree, found } = probe();
    const facts = [level(data.condition, row), `${data.label}: ${shownValue(row)}`];
    if (found) facts.push(`The expected path is ${+found[row] ? "found" : "missed"}`);
    const picture = tree
      ? arcs(row, data.trees[tree[row]].split(" ").map(Number))
      : element("p", { dir: "auto" }, ...sentence(row));
    part("tree").replaceChildren(picture, element("figcaption", {}, `${facts.join(". ")}.`));
  }

  // A row keeps its sideways place under every filter.
  const sideways = (row) => 0.7 * (((row * 0.6180339887) % 1) - 0.5);
  const point = (row) => ({ x: data.condition.codes[row] + sideways(row), y: probe().values[row], row });

  const chart = new Chart(part("plot"), {
    type: "scatter",
    data: { datasets: [] },
    plugins: [{ id: "ring", afterRender: drawRing }],
    options: {
      animation: false,
      parsing: false,
      maintainAspectRatio: false,
      events: [],
      plugins: { legend: { display: false }, tooltip: { enabled: false } },
      scales: {
        x: {
          min: -0.5,
          max: data.condition.levels.length - 0.5,
          grid: { display: false },
          afterBuildTicks: (axis) => (axis.ticks = data.condition.levels.map((_, value) => ({ value }))),
          ticks: {
            autoSkip: data.condition.levels.length > 16,
            maxRotation: 90,
            callback: (at) => data.condition.levels[at]?.replace(/^(.{24}).{2,}/u, "$1…"),
          },
        },
        y: { title: { display: true, text: data.label } },
      },
    },
  });

  // The library looks for the nearest point among those sorted along x, and these are not.
  part("plot").addEventListener("click", ({ offsetX, offsetY }) => {
    let [best, nearest] = [null, 20];
    for (const { x, y, row } of chart.data.datasets.flatMap((each) => each.data)) {
      const away = Math.hypot(
        chart.scales.x.getPixelForValue(x) - offsetX,
        chart.scales.y.getPixelForValue(y) - offsetY,
      );
      if (away < nearest) [best, nearest] = [row, away];
    }
    if (best === null) return;
    state.page = Math.floor(state.rows.indexOf(best) / PAGE_ROWS);
    choose(best);
    drawTable();
  });

  function drawPlot() {
    const points = data.condition.levels.map(() => []);
    for (const row of state.rows) {
      if (probe().values[row] !== null) points[data.condition.codes[row]].push(point(row));
    }
    const isDense = state.rows.length > 1000;
    chart.data.datasets = points.map((own, index) => ({
      data: own,
      pointRadius: isDense ? 1.8 : 3.5,
      pointStyle: SHAPES[index % SHAPES.length],
      borderWidth: 0,
      backgroundColor: data.colours[index % data.colours.length] + (isDense ? "55" : "aa"),
    }));
    chart.update();
  }

  // Drawing the plot again for each choice would take a tenth of a second.
  function drawRing({ scales }) {
    const { x, y } = state.chosen === null ? { y: null } : point(state.chosen);
    const { style } = part("ring");
    part("ring").hidden = y === null;
    style.left = `${scales.x.getPixelForValue(x)}px`;
    style.top = `${scales.y.getPixelForValue(y)}px`;
  }

  function choose(row) {
    state.chosen = row;
    markChosen();
    drawTree();
    drawRing(chart);
  }

  function refresh() {
    state.rows = matchingRows();
    state.page = 0;
    drawTable();
    drawPlot();
    choose(state.rows.includes(state.chosen) ? state.chosen : (state.rows[0] ?? null));
  }

  function turn(step) {
    const page = state.page + step;
    if (page < 0 || page * PAGE_ROWS >= state.rows.length) return;
    state.page = page;
    drawTable();
  }

  const offerLevels = () => offer("level", data.items[part("item").value]?.levels ?? [], "any");
  offer("condition", data.condition.levels, "all");
  offer("pair", data.pair.levels);
  offer("probe", data.probes.map((each) => each.name));
  offer("item", data.items.map((each) => each.name));
  offerLevels();
  if (data.items.length === 1) part("level").previousSibling.textContent = `${data.items[0].name} `;
  part("search").closest("label").hidden = !data.text;
  part("path").closest("label").hidden = part("path-head").hidden = !probe().found;
  part("sort").textContent = data.label;
  part("item").addEventListener("input", offerLevels);
  part("filters").addEventListener("input", refresh);
  part("previous").addEventListener("click", () => turn(-1));
  part("next").addEventListener("click", () => turn(1));
  part("sort").addEventListener("click", () => {
    state.order = { 0: 1, 1: -1, "-1": 0 }[state.order];
    part("sort").parentElement.ariaSort = ["descending", "none", "ascending"][state.order + 1];
    refresh();
  });
  part("body").hidden = false;
  chart.resize();
  refresh();
})();
