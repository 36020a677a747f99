// The explorer's data, and the view of one item: its sentences in all conditions together.
const items = (() => {
  "use strict";
  const { html, button } = page;
  const { number, framed } = drawings;
  const data = JSON.parse(document.getElementById("explore-data").textContent);
  const level = (column, row) => column?.levels[column.codes[row]] ?? "";
  const measureOf = (claim) => data.measures.find((each) => each.name === claim.measure);
  const partsOf = (row) => level(data.text, row).split("\t");
  const spansOf = (row) => JSON.parse(level(data.spans, row) || "{}");
  const labelOf = (row) => data.labels[data.condition.codes[row]];

  function textOf(row) {
    if (data.text) return partsOf(row).join("");
    return data.units.map((unit) => `${unit.name} ${level(unit, row)}`).join(", ") || `Row ${row + 1}`;
  }

  function positions(row, names) {
    const spans = spansOf(row);
    return names.flatMap((name) => {
      const [start, stop] = spans[name] ?? [0, 0];
      return Array.from({ length: stop - start }, (_, at) => start + at);
    });
  }

  const claimedWords = (row, claim) =>
    positions(row, claim.regions[level(data.condition, row)] ?? Object.values(claim.regions).flat());

  function sentence(row, claim) {
    if (!data.hasWords) return [textOf(row)];
    const bold = claimedWords(row, claim);
    return partsOf(row).map((part, at) => (bold.includes(at) ? html("b", {}, part) : part));
  }

  function shown(value, measure) {
    const isPlain = value !== null && (Number.isInteger(value) || Math.abs(value) < 0.01);
    return isPlain ? `${+value.toPrecision(value % 1 ? 2 : 15)}`.replace("-", "−") : number(value, measure.digits);
  }

  function effectsOf(claim, source, unit) {
    const own = claim.effects[source.name] ?? claim.effects[source.pooledAs];
    return own?.[unit.name];
  }

  function effectCell(effect, claim) {
    const text = shown(effect, measureOf(claim));
    if (effect === null || !claim.sign) return [text];
    const holds = effect * claim.sign > 1e-9;
    const verdict = html("span", { class: holds ? "supported" : "contradicted" }, holds ? "as predicted" : "against");
    return [text, html("br"), verdict];
  }

  function values(row, view) {
    return data.measures.flatMap((measure) => {
      const source = view.sourceOf(measure);
      const sites = Object.entries(source.values).filter(([, own]) => own[row] !== null);
      const each = sites.map(([site, own]) => {
        const linked = source.linked?.[site]?.[row];
        const link = { 1: ", linked as expected", 0: ", not linked as expected" }[linked] ?? "";
        const where = site === "sentence" ? "whole sentence" : site;
        return `${shown(own[row], measure)}${where ? ` (${where}${link})` : link}`;
      });
      return each.length ? [html("p", { class: "values" }, `${measure.label}: ${each.join("; ")}`)] : [];
    });
  }

  const bitsOf = (source, row) =>
    source.words?.[row] ? source.words[row].split(" ").map((n) => (n === "nan" ? null : +n)) : [];

  function pictures(row, view, rows, room) {
    const words = partsOf(row).map((part) => part.trim());
    const name = `${labelOf(row)}-${row + 1}`;
    return data.measures.flatMap((measure) => {
      const source = view.sourceOf(measure);
      const found = [];
      if (data.hasWords && source.tree?.[row] >= 0) {
        const pair = measure.pairs[view.claim.site] ?? Object.values(measure.pairs)[0];
        const heads = measure.trees[source.tree[row]].split(" ").map(Number);
        const picture = drawings.tree(words, heads, positions(row, pair), room);
        found.push(framed(picture, `tree-${name}`, "The tree that the probe finds."));
      }
      if (data.hasWords && bitsOf(source, row).length) {
        const highest = Math.max(1, ...rows.flatMap((each) => bitsOf(source, each)));
        const shaded = claimedWords(row, view.claim);
        const picture = drawings.bars(words, bitsOf(source, row), shaded, highest, room);
        found.push(framed(picture, `surprisal-${name}`, `Each word's surprisal in ${source.name}, in bits.`));
      }
      return [...found, ...maps(row, measure.maps, words, name)];
    });
  }

  function maps(row, maps, words, name) {
    return Object.entries(maps?.bySentence[row] ?? {}).flatMap(([source, effects]) => {
      const size = maps.layers.length * maps.sites.length;
      const limit = Math.max(1e-9, ...effects.map(Math.abs));
      const sites = maps.sites.map((site) => words[positions(row, [site]).at(-1)] ?? site);
      const from = data.labels[data.condition.levels.indexOf(source)];
      const panels = maps.parts.map((part, at) => {
        const own = effects.slice(at * size, (at + 1) * size);
        return framed(drawings.patchMap(part, maps.layers, sites, own, limit), `patching-${name}-${at + 1}`);
      });
      const caption = `The effect, in ${maps.unit}, of giving each word its vector from “${from}”:`;
      return [html("p", { class: "values" }, caption), html("div", { class: "beside" }, ...panels)];
    });
  }

  // Under each claim that is about the same conditions, so that the measures stand together.
  function effectsTable(view, unit, place) {
    const conditions = (claim) => Object.keys(claim.regions).sort().join("\n");
    const lines = data.claims.flatMap((claim) => {
      const effect = effectsOf(claim, view.sourceOf(measureOf(claim)), unit)?.[place] ?? null;
      if (effect === null || conditions(claim) !== conditions(view.claim)) return [];
      const cells = [html("td", { class: "wrap" }, claim.title), html("td", {}, ...effectCell(effect, claim))];
      return [html("tr", {}, ...cells)];
    });
    const head = html("thead", {}, html("tr", {}, html("th", {}, "Claim"), html("th", {}, "Its effect")));
    return lines.length > 1 ? [html("table", { class: "rows" }, head, html("tbody", {}, ...lines))] : [];
  }

  // `byCondition` has the item's sentences. In each condition, one of them is shown at a time.
  function draw(box, view, { unit, place, byCondition, chosen }, choose) {
    const room = box.clientWidth - 18;
    const current = byCondition.map((rows) => rows.find((row) => chosen.includes(row)) ?? rows[0]);
    const cards = byCondition.map((rows, at) => {
      const [row, index] = [current[at], rows.indexOf(current[at])];
      const step = (label, by) =>
        button(label, () => choose(current.with(at, rows.at((index + by) % rows.length))), {
          id: `explore-turn-${at}-${by}`,
          class: "screen",
          "aria-label": `${by < 0 ? "Previous" : "Next"} sentence of ${labelOf(row)}`,
        });
      const count = `${(index + 1).toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
      const pager = rows.length > 1 ? [html("span", { class: "pages" }, step("‹", -1), count, step("›", 1))] : [];
      const context = level(data.context, row);
      return html(
        "div",
        { class: "card", "data-row": row },
        html("div", { class: "card-head" }, html("h4", {}, labelOf(row)), ...pager),
        html("p", { dir: "auto", class: "sentence" }, ...(context ? [html("span", { class: "aside" }, `${context} ‖ `)] : []), ...sentence(row, view.claim)),
        ...values(row, view),
        ...pictures(row, view, current, room),
      );
    });
    const title = unit ? `${unit.name.replaceAll("_", " ")}: ${unit.levels[place]}` : "The chosen row";
    box.replaceChildren(html("h3", {}, title), ...(unit ? effectsTable(view, unit, place) : []), ...cards);
  }

  return { data, level, measureOf, textOf, labelOf, sentence, shown, effectsOf, effectCell, draw };
})();
