// The explorer's list. The page's address holds the whole view, and everything is drawn from it.
(() => {
  "use strict";
  const { html, button } = page;
  const { data, level, measureOf, textOf, effectsOf } = items;
  const PAGE_ROWS = 10;
  const NEAR = 14; // pixels from a point that count as a click on it
  const FILTERS = ["condition", "link", "search", "whole"];
  const SENTENCES = "-"; // in the place of a unit's name
  const part = (name) => document.getElementById(`explore-${name}`);
  const everyRow = [...data.condition.codes.keys()];
  const noun = part("body").dataset.noun;
  let view = null;

  // An address ends in #section?key=value&key=value.
  const [sectionIn, settingsIn] = [
    (hash) => hash.slice(1).split("?")[0],
    (hash) => Object.fromEntries(new URLSearchParams(hash.split("?").slice(1).join("?"))),
  ];

  function go(changes, { section = "explore", replaces = false } = {}) {
    const settings = Object.entries({ ...settingsIn(location.hash), ...changes });
    const query = new URLSearchParams(settings.filter(([, value]) => value !== "")).toString();
    const hash = `#${section}${query && `?${query}`}`;
    if (hash !== location.hash) history[replaces ? "replaceState" : "pushState"](null, "", hash);
    draw();
  }

  // A search ignores case, accents and the shape of quotes.
  const folded = (text) =>
    text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[‘’ʼ`´]/g, "'").replace(/[“”„«»]/g, '"').toLowerCase();
  let foldedTexts = null;

  function searchFor(words, isWhole, unit) {
    const wanted = folded(words.trim());
    const pattern = wanted.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s*");
    const found = new RegExp(isWhole ? `(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])` : pattern, "u");
    foldedTexts ??= everyRow.map((row) => folded(textOf(row)));
    const named = unit?.levels.map((each) => folded(each) === wanted);
    return (row) => found.test(foldedTexts[row]) || named?.[unit.codes[row]];
  }

  const finest = (units) => units.toSorted((a, b) => b.levels.length - a.levels.length)[0];

  // Whatever the address lacks, or has wrong, gets its usual value.
  function viewOf(settings) {
    const claim = data.claims[settings.claim - 1] ?? data.claims[0];
    const sourceOf = (measure) =>
      measure.sources.find((each) => each.name === settings[`in-${measure.name}`]) ?? measure.sources[0];
    const [measure, source] = [measureOf(claim), sourceOf(measureOf(claim))];
    const usual = finest(data.units.filter((unit) => effectsOf(claim, source, unit)));
    const named = data.units.find((each) => each.name === settings.list);
    const unit = settings.list === SENTENCES ? null : (named ?? usual ?? null);
    const site = claim.site in source.values ? claim.site : Object.keys(source.values).at(-1);
    const [values, linked] = [source.values[site] ?? [], source.linked?.[site]];
    const condition = data.condition.levels.indexOf(settings.condition);
    const link = linked ? { found: "1", missed: "0" }[settings.link] : undefined;
    const isFound = settings.search?.trim() && searchFor(settings.search, settings.whole, unit);
    const rows = everyRow.filter(
      (row) =>
        (condition < 0 || data.condition.codes[row] === condition) &&
        (link === undefined || linked[row] === link) &&
        (!isFound || isFound(row)),
    );
    const effects = unit && effectsOf(claim, source, unit);
    const entries = unit ? itemsIn(rows, unit, effects, values) : rows.map((id) => ({ id, rows: [id], value: values[id] ?? null }));
    const order = ["for", "file"].includes(settings.order) ? settings.order : "against";
    const way = (order === "for" ? -1 : 1) * ((effects && claim.sign) || 1);
    const isBlank = (each) => each.value === null;
    if (order !== "file") entries.sort((a, b) => isBlank(a) - isBlank(b) || way * (a.value - b.value));
    const wanted = unit ? unit.levels.indexOf(settings.item) : settings.item - 1;
    const at = Math.max(0, entries.findIndex((each) => each.id === wanted));
    const lastPage = Math.max(0, Math.ceil(entries.length / PAGE_ROWS) - 1);
    const number = settings.page >= 1 ? Math.floor(settings.page) - 1 : Math.floor(at / PAGE_ROWS);
    return {
      ...{ settings, claim, measure, source, sourceOf, site, unit, usual, effects, linked, order, entries },
      ...{ condition, link, chosen: entries[at], page: Math.min(number, lastPage), lastPage },
    };
  }

  // An item whose conditions give it no effect is listed by its mean.
  function itemsIn(rows, unit, effects, values) {
    const byItem = Map.groupBy(rows.filter((row) => unit.codes[row] >= 0), (row) => unit.codes[row]);
    return [...byItem].map(([id, own]) => {
      const known = own.map((row) => values[row] ?? null).filter((value) => value !== null);
      const mean = known.length ? known.reduce((a, b) => a + b) / known.length : null;
      return { id, rows: own, value: effects ? effects[id] : mean };
    });
  }

  const addressOf = (id, unit = view.unit) => (unit ? unit.levels[id] : `${id + 1}`);

  function offer(select, options, value) {
    const wanted = JSON.stringify(options);
    if (select.dataset.options !== wanted) {
      select.replaceChildren(...options.map(([own, label]) => new Option(label, own)));
      select.dataset.options = wanted;
    }
    select.value = value;
    select.closest("label").hidden = options.length < 2;
  }

  const sourceSelects = data.measures.map((measure) => {
    const select = html("select", { id: `explore-in-${measure.name}` });
    const label = measure.source[0].toUpperCase() + measure.source.slice(1);
    part("sources").append(html("label", {}, `${label} for ${measure.name} `, select));
    return select;
  });

  function drawControls() {
    const { claim, unit, effects, settings } = view;
    offer(part("claim"), data.claims.map((each, at) => [at + 1, each.title]), data.claims.indexOf(claim) + 1);
    const lists = [...data.units.map((each) => [each.name, each.plural]), [SENTENCES, `single ${noun}`]];
    offer(part("unit"), lists, unit?.name ?? SENTENCES);
    const ends = effects && claim.sign ? ["against the claim first", "for the claim first"] : ["lowest first", "highest first"];
    offer(part("order"), [["against", ends[0]], ["for", ends[1]], ["file", "as in your files"]], view.order);
    const conditions = data.condition.levels.map((name, at) => [name, data.labels[at]]);
    offer(part("condition"), [["", "all"], ...conditions], data.condition.levels[view.condition] ?? "");
    data.measures.forEach((measure, at) =>
      offer(sourceSelects[at], measure.sources.map(({ name }) => [name, name]), view.sourceOf(measure).name),
    );
    part("link").closest("label").hidden = !view.linked;
    part("link").value = view.link === undefined ? "" : settings.link;
    if (part("search").value !== (settings.search ?? "")) part("search").value = settings.search ?? "";
    part("whole").checked = Boolean(settings.whole);
  }

  const valueHead = () => (view.effects ? "Effect" : view.unit ? "Mean" : view.measure.label);

  // It is printed too, where the controls are not.
  function describeView() {
    const { claim, measure, unit, settings } = view;
    const where = `${measure.label}${view.site ? ` (${view.site})` : ""}`;
    const filters = [
      view.condition >= 0 && `the condition ${data.labels[view.condition]}`,
      view.link !== undefined && `the expected link ${settings.link}`,
      settings.search?.trim() && `the ${settings.whole ? "whole words" : "text"} “${settings.search.trim()}”`,
    ].filter(Boolean);
    const sources = data.measures.map((each) => [each.source, view.sourceOf(each).name]);
    part("view").replaceChildren(
      html("span", { class: "print" }, `Claim: ${claim.title}. `),
      view.effects
        ? `An item's effect is a plain difference of its own means, over all its ${noun}. Here it is ${claim.effect}. `
        : `${unit ? `These ${unit.plural} have no effect of their own under this claim. Each is listed by its mean` : "Each value"}: ${where}. `,
      settings.item && view.chosen && settings.item !== addressOf(view.chosen.id)
        ? html("b", {}, `“${settings.item}” is not in this list, so the first is shown. `)
        : "",
      filters.length ? `Listed are only those with ${filters.join(" and ")}. ` : "",
      html("span", { class: "print" }, sources.filter(([kind, name]) => name && kind !== "source").map(([kind, name]) => `The ${kind} is ${name}. `).join("")),
    );
  }

  function drawList() {
    const { entries, unit, claim, measure } = view;
    const first = view.page * PAGE_ROWS;
    const shown = entries.slice(first, first + PAGE_ROWS);
    part("first-head").textContent = unit ? unit.plural : noun;
    part("value-head").textContent = valueHead();
    part("rows").replaceChildren(
      ...shown.map((entry) => {
        const row = entry.rows.find((each) => level(data.condition, each) in claim.regions) ?? entry.rows[0];
        const name = html("span", { class: "item-name" }, unit ? unit.levels[entry.id] : items.labelOf(row));
        const words = unit && !data.text ? [] : items.sentence(row, claim);
        const marks = { id: `explore-entry-${entry.id}`, dir: "auto", "aria-pressed": entry === view.chosen };
        const value = view.effects ? items.effectCell(entry.value, claim) : [items.shown(entry.value, measure)];
        const line = html("tr", {}, html("td", { class: "wrap" }, button([name, " ", ...words], null, marks)), html("td", {}, ...value));
        line.addEventListener("click", () => choose(entry.id));
        return line;
      }),
    );
    const [from, to, all] = [first + 1, first + shown.length, entries.length].map((n) => n.toLocaleString("en"));
    part("count").textContent = shown.length ? `${from} to ${to} of ${all}` : "Nothing matches.";
    // Not `disabled`, which would take the keyboard's place on the page away.
    part("previous").setAttribute("aria-disabled", view.page === 0);
    part("next").setAttribute("aria-disabled", view.page === view.lastPage);
  }

  function choose(id) {
    go({ item: addressOf(id), page: "", show: "" });
    const { top } = part("item").getBoundingClientRect();
    if (top < 0 || top > innerHeight - 150) part("item").scrollIntoView();
  }

  // Makes a picture's points lead somewhere. Their places run from 0 to its width and height.
  function listenTo(picture, places, size, describe, follow) {
    const nearest = ({ clientX, clientY }) => {
      const box = picture.getBoundingClientRect();
      const [across, down] = size().map((own, at) => [box.width, box.height][at] / own);
      let [best, least] = [null, NEAR];
      for (const [id, x, y] of places) {
        const away = Math.hypot(box.left + x * across - clientX, box.top + y * down - clientY);
        if (away < least) [best, least] = [id, away];
      }
      return best;
    };
    picture.addEventListener("mousemove", (event) => {
      const id = nearest(event);
      picture.style.cursor = id === null ? "" : "pointer";
      picture.parentElement.title = id === null ? "" : describe(id);
    });
    picture.addEventListener("click", (event) => nearest(event) !== null && follow(nearest(event)));
  }

  const describe = (unit, id) => (unit ? `${unit.name} ${unit.levels[id]}` : textOf(id));

  function drawPlot() {
    const { unit, effects } = view;
    const known = view.entries.filter((each) => each.value !== null);
    if (!known.length) return part("plot").replaceChildren();
    const groups = Map.groupBy(known, ({ id }) => (unit ? 1 : data.condition.codes[id]));
    const series = [...groups].sort(([a], [b]) => a - b).map(([at, own]) => ({
      name: unit ? "" : data.labels[at],
      colour: data.colours[at % data.colours.length],
      points: own.map(({ id, value }) => [id, value]),
    }));
    const width = part("plot").clientWidth;
    const { picture, places } = drawings.strips(series, valueHead(), view.chosen.id, width, Boolean(effects));
    const size = () => ["width", "height"].map((name) => +picture.getAttribute(name));
    listenTo(picture, places, size, (id) => describe(unit, id), choose);
    part("plot").replaceChildren(drawings.framed(picture, "items", "Click a point to see it."));
  }

  function drawItem() {
    const { chosen, claim, settings } = view;
    if (!chosen) return part("item").replaceChildren();
    const unit = view.unit ?? view.usual ?? finest(data.units.filter((each) => each.codes[chosen.id] >= 0));
    const place = unit?.codes[chosen.rows[0]];
    const own = place >= 0 ? everyRow.filter((row) => unit.codes[row] === place) : chosen.rows;
    const matching = new Set(view.unit ? chosen.rows : own);
    const rank = ([row]) => data.condition.codes[row] - 1e6 * (level(data.condition, row) in claim.regions);
    const byCondition = [...Map.groupBy(own, (row) => data.condition.codes[row]).values()]
      .map((rows) => (rows.some((row) => matching.has(row)) ? rows.filter((row) => matching.has(row)) : rows))
      .sort((a, b) => (view.unit ? 0 : b.includes(chosen.id) - a.includes(chosen.id)) || rank(a) - rank(b));
    const picked = settings.show ? settings.show.split(".").map((n) => n - 1) : view.unit ? [] : chosen.rows;
    const item = { unit: place >= 0 ? unit : null, place, byCondition, chosen: picked };
    items.draw(part("item"), view, item, (rows) => go({ show: rows.map((row) => row + 1).join(".") }));
  }

  function draw() {
    const focused = document.activeElement?.id;
    view = viewOf(settingsIn(location.hash));
    [drawControls, describeView, drawList, drawPlot, drawItem].forEach((each) => each());
    if (focused && document.activeElement?.id !== focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  // As in the files beside the report, a spreadsheet finds no formula in the user's text.
  function csvCell(value) {
    if (typeof value !== "string") return value ?? "";
    return `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  }

  function saveRows() {
    const { unit, effects, claim } = view;
    const effectOf = (row) => (level(data.condition, row) in claim.regions ? effects[unit.codes[row]] : null);
    const columns = [
      ["condition", (row) => level(data.condition, row)],
      ...data.units.map((each) => [each.name, (row) => level(each, row)]),
      ...(data.context?.levels.some(Boolean) ? [["context", (row) => level(data.context, row)]] : []),
      ...(data.text ? [["sentence", textOf]] : []),
      ...(effects ? [[`The ${unit.name}'s effect: ${claim.effect}`, effectOf]] : []),
    ];
    for (const measure of data.measures) {
      const { name, values, linked } = view.sourceOf(measure);
      if (name && measure.source !== "source") columns.push([`${measure.source} for ${measure.name}`, () => name]);
      for (const [site, own] of Object.entries(values)) {
        const at = site && ` at ${site}`;
        columns.push([measure.label + at, (row) => own[row]]);
        if (linked?.[site]) columns.push([`in_mst${at}`, (row) => ({ 1: "True", 0: "False" })[linked[site][row]]]);
      }
    }
    const lines = view.entries.flatMap((entry) => entry.rows).map((row) => columns.map(([, cell]) => cell(row)));
    const text = [columns.map(([name]) => name), ...lines].map((line) => line.map(csvCell).join(",")).join("\r\n");
    page.download(`${document.title.slice(0, 60)}.csv`, `\ufeff${text}\r\n`, "text/csv");
  }

  const cleared = Object.fromEntries([...FILTERS, "page", "show"].map((name) => [name, ""]));
  const fresh = { item: "", page: "", show: "" };
  let isTyping = false; // a word is one step of the browser's history, and not one for each letter

  part("filters").addEventListener("submit", (event) => event.preventDefault());
  part("filters").addEventListener("input", ({ target }) => {
    const name = target.id.replace("explore-", "").replace(/^unit$/, "list");
    const value = target.type === "checkbox" ? (target.checked ? "yes" : "") : target.value;
    const kept = name.startsWith("in-") && view.chosen ? { item: addressOf(view.chosen.id), page: "" } : fresh;
    go({ ...kept, [name]: value }, { replaces: isTyping && name === "search" });
    isTyping = name === "search";
  });
  part("search").addEventListener("blur", () => (isTyping = false));
  part("clear").addEventListener("click", () => go(cleared));
  part("save").addEventListener("click", saveRows);
  for (const [name, step] of [["previous", -1], ["next", 1]]) {
    const turn = () => go({ page: `${view.page + step + 1}` });
    part(name).addEventListener("click", () => part(name).getAttribute("aria-disabled") === "true" || turn());
  }

  function goTo(section, changes) {
    go(changes, { section });
    const target = document.getElementById(section);
    page.reveal(target);
    target?.setAttribute("tabindex", "-1");
    target?.focus({ preventScroll: true });
  }

  // A link within the page keeps the view, unless it names one of its own.
  document.addEventListener("click", (event) => {
    const hash = event.target.closest("a[href^='#']")?.hash;
    if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(sectionIn(hash), hash.includes("?") ? { ...cleared, ...fresh, list: "", order: "", ...settingsIn(hash) } : {});
  });

  for (const image of document.querySelectorAll("img[data-name]")) {
    const places = Object.entries(data.points[image.dataset.name] ?? {}).flatMap(([name, numbers]) => {
      const unit = data.units.find((each) => each.name === name) ?? null;
      const own = (_, at) => {
        const [id, x, y, claim] = numbers.slice(4 * at, 4 * at + 4);
        return [{ unit, id, claim }, x, y];
      };
      return Array.from({ length: numbers.length / 4 }, own);
    });
    const follow = ({ unit, id, claim }) =>
      goTo("explore", { ...cleared, claim: `${claim}`, list: unit?.name ?? SENTENCES, item: addressOf(id, unit) });
    if (!places.length) continue;
    listenTo(image, places, () => [data.grid, data.grid], ({ unit, id }) => describe(unit, id), follow);
    image.parentElement.nextElementSibling.prepend(html("span", { class: "aside screen" }, "Click a point to see its item. "));
  }

  let [section, width] = [null, null];
  function arrive() {
    isTyping = false;
    draw();
    if (section !== (section = sectionIn(location.hash))) page.reveal(document.getElementById(section));
  }
  part("body").hidden = false;
  addEventListener("hashchange", arrive);
  addEventListener("pageshow", (event) => event.persisted && draw());
  addEventListener("resize", () => width !== (width = part("body").clientWidth) && draw());
  width = part("body").clientWidth;
  arrive();
})();
