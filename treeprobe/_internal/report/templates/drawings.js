// The explorer's pictures. Each carries its own styles, so that it can be saved as a file.
const drawings = (() => {
  "use strict";
  const { svg } = page;
  const [BLUE, RED, GREY, SHADE] = ["#0072b2", "#d55e00", "#555555", "#e3edf3"];
  const FONT = "system-ui, sans-serif";
  const SMALLEST_SCALE = 0.8; // of a tree; below it, the words stand one under another
  const ruler = document.createElement("canvas").getContext("2d");

  function widthOf(words, size = 14) {
    ruler.font = `bold ${size}px ${FONT}`;
    return ruler.measureText(words).width;
  }

  const number = (value, digits) => (value === null ? "–" : value.toFixed(digits).replace(/^-(?=[0.]+$)/, "").replace("-", "−"));
  const text = (x, y, words, more = {}) => svg("text", { x, y, ...more }, words);

  function canvas(width, height, spoken, ...children) {
    const style = { "font-family": FONT, "font-size": 14, "text-anchor": "middle" };
    const size = { width: Math.ceil(width), height: Math.ceil(height) };
    const viewBox = `0 0 ${size.width} ${size.height}`;
    return svg("svg", { ...size, viewBox, role: "img", "aria-label": spoken, ...style }, ...children);
  }

  function tree(words, heads, targets, room) {
    const edges = heads.flatMap((head, word) => (head < 0 ? [] : [[word, head]]));
    const widths = words.map((word) => widthOf(word) + 12);
    const total = widths.reduce((a, b) => a + b, 0);
    const isUpright = SMALLEST_SCALE * total > room;
    let end = 0;
    const centres = widths.map((width, at) => (isUpright ? 19 * at + 12 : (end += width) - width / 2));
    const left = Math.max(...widths);
    const span = ([a, b]) => Math.abs(centres[a] - centres[b]);
    const highest = Math.max(1, ...edges.map((edge) => span(edge) ** (isUpright ? 0.85 : 0.68)));
    const reach = isUpright ? Math.min(highest, Math.max(40, room - left - 6)) : highest;
    const rise = (edge) => (span(edge) ** (isUpright ? 0.85 : 0.68) * reach) / highest;
    const arcs = edges.map((edge) => {
      const [from, to] = edge.map((at) => centres[at]).sort((a, b) => a - b);
      const joinsTargets = edge.every((at) => targets.includes(at));
      return svg("path", {
        d: isUpright
          ? `M${left} ${from}A${rise(edge)} ${(to - from) / 2} 0 0 1 ${left} ${to}`
          : `M${from} ${reach + 4}A${(to - from) / 2} ${rise(edge)} 0 0 1 ${to} ${reach + 4}`,
        fill: "none",
        stroke: joinsTargets ? RED : BLUE,
        "stroke-width": joinsTargets ? 3 : 1.3,
        "data-edge": edge.join(" "),
      });
    });
    const labels = words.map((word, at) => {
      const style = targets.includes(at) ? { "font-weight": "bold", class: "target" } : {};
      return isUpright
        ? text(left - 5, centres[at] + 5, word, { ...style, "text-anchor": "end" })
        : text(centres[at], reach + 20, word, style);
    });
    const spoken = `It joins ${edges.map((e) => e.map((at) => words[at]).join(" and ")).join("; ")}.`;
    const size = isUpright ? [left + reach + 6, 19 * words.length + 6] : [total, reach + 27];
    return canvas(...size, spoken, ...arcs, ...labels);
  }

  // A bar over each word. The words run on in as many lines as they need.
  function bars(words, values, shaded, highest, room) {
    const [BAR, LINE] = [34, 74];
    let [x, y, width] = [0, 0, 0];
    const marks = words.flatMap((word, at) => {
      const own = Math.max(widthOf(word), 26) + 8;
      if (x && x + own > room) [x, y] = [0, y + LINE];
      const [middle, value] = [x + own / 2, values[at]];
      const height = value === null ? 0 : Math.max(0, (BAR * value) / highest);
      const back = svg("rect", { x, y, width: own, height: LINE - 4, fill: SHADE });
      width = Math.max(width, (x += own));
      return [
        ...(shaded.includes(at) ? [back] : []),
        svg("rect", { x: middle - 7, y: y + 15 + BAR - height, width: 14, height, fill: BLUE }),
        text(middle, y + 12 + BAR - height, number(value, 1), { "font-size": 11, fill: GREY }),
        text(middle, y + BAR + 30, word, shaded.includes(at) ? { "font-weight": "bold" } : {}),
      ];
    });
    const spoken = words.map((word, at) => `${word} ${number(values[at], 1)}`).join(", ");
    return canvas(width, y + LINE - 4, `Each word's surprisal in bits: ${spoken}.`, ...marks);
  }

  // The values run through the layers, and in each layer through the words.
  function patchMap(title, layers, words, values, limit) {
    const [LEFT, ROW] = [58, 15];
    const cell = Math.max(44, ...words.map((word) => widthOf(word, 11) + 6));
    const top = (layer) => 20 + ROW * (layers.length - 1 - layer);
    const cells = values.flatMap((value, at) => {
      const [x, y] = [LEFT + cell * (at % words.length), top(Math.floor(at / words.length))];
      const strength = value === null ? 0 : Math.abs(value) / limit;
      const fill = { fill: value < 0 ? "#542788" : "#b35806", "fill-opacity": strength.toFixed(2) };
      const ink = { "font-size": 11, fill: strength > 0.7 ? "#fff" : "#000" };
      return [
        svg("rect", { x, y, width: cell, height: ROW, ...fill }),
        text(x + cell / 2, y + 11.5, number(value, limit < 5 ? 2 : 1), ink),
      ];
    });
    const small = { "font-size": 11 };
    const width = Math.max(LEFT + cell * words.length, widthOf(title, 12));
    return canvas(
      width,
      top(-1) + 18,
      `${title}: the effect of patching each word at each layer`,
      text(0, 13, title, { "font-size": 12, "text-anchor": "start" }),
      ...cells,
      ...layers.map((n, at) => text(LEFT - 5, top(at) + 11.5, `layer ${n}`, { ...small, "text-anchor": "end" })),
      ...words.map((word, at) => text(LEFT + cell * (at + 0.5), top(-1) + 13, word, small)),
    );
  }

  function ticksFor(low, high) {
    const rough = (high - low) / 3;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((times) => times * power >= rough * 0.8);
    const first = Math.ceil(low / step);
    const count = Math.floor(high / step) - first + 1;
    return Array.from({ length: count }, (_, at) => +((first + at) * step).toPrecision(10));
  }

  // A band of points for each series. It also gives each point's place, for a click to find.
  function strips(series, label, chosen, width, showsZero) {
    const BAND = series.length > 1 ? 52 : 80;
    let [low, high] = showsZero ? [0, 0] : [Infinity, -Infinity];
    for (const { points } of series) {
      for (const [, value] of points) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    if (!(high > low)) [low, high] = [low - 1, high + 1];
    const x = (value) => +(16 + ((width - 32) * (value - low)) / (high - low)).toFixed(1);
    const [bottom, places] = [BAND * series.length, []];
    const isDense = series.reduce((sum, each) => sum + each.points.length, 0) > 500;
    const bands = series.flatMap(({ name, colour, points }, band) => {
      const own = points.map(([id, value]) => {
        const scatter = (id * 0.6180339887) % 1; // a point keeps its place under every filter
        return [id, x(value), +(BAND * band + 19 + (BAND - 26) * scatter).toFixed(1)];
      });
      own.forEach((each) => places.push(each));
      const dots = { stroke: colour, "stroke-linecap": "round", "stroke-width": isDense ? 2 : 7 };
      return [
        svg("path", { d: own.map(([, a, b]) => `M${a} ${b}h0`).join(""), ...dots, opacity: 0.6 }),
        text(0, BAND * band + 12, name, { "font-size": 12, "text-anchor": "start" }),
      ];
    });
    const ring = places
      .filter(([id]) => id === chosen)
      .map(([, cx, cy]) => svg("circle", { cx, cy, r: 7, fill: "none", stroke: "#000", "stroke-width": 2 }));
    const small = { "font-size": 12 };
    const axis = [
      svg("path", { d: `M0 ${bottom}H${width}${showsZero ? `M${x(0)} 14V${bottom}` : ""}`, stroke: GREY }),
      ...ticksFor(low, high).map((at) => text(x(at), bottom + 15, `${at}`.replace("-", "−"), small)),
      text(width / 2, bottom + 32, label, small),
    ];
    const spoken = `${label}, as points. The table has the same values.`;
    return { picture: canvas(width, bottom + 38, spoken, ...axis, ...bands, ...ring), places };
  }

  function framed(picture, name, caption = "") {
    const save = page.saveButton(name, () => new XMLSerializer().serializeToString(picture));
    const tools = page.html("figcaption", { class: "tools" }, `${caption} `, save);
    return page.html("figure", { class: "drawing" }, picture, tools);
  }

  return { number, tree, bars, patchMap, strips, framed };
})();
