// What every page does: it saves figures, fits tables to a phone, and unfolds itself for print.
// Users' text reaches the page only as text nodes.
const page = (() => {
  "use strict";
  const SVG = "http://www.w3.org/2000/svg";
  const SMALLEST_SCALE = 0.75; // of a figure, whose labels could otherwise not be read

  function filled(made, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }
  const html = (tag, attributes = {}, ...children) =>
    filled(document.createElement(tag), attributes, children);
  const svg = (tag, attributes = {}, ...children) =>
    filled(document.createElementNS(SVG, tag), attributes, children);

  function button(label, action, attributes = {}) {
    const made = html("button", { type: "button", ...attributes }, ...[label].flat());
    made.addEventListener("click", action);
    return made;
  }

  function download(name, content, type) {
    const href = URL.createObjectURL(new Blob([content], { type }));
    html("a", { href, download: name.replace(/[^\p{L}\p{N}._-]+/gu, "-") }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  const saveButton = (name, content) =>
    button("Save as SVG", () => download(`${name}.svg`, content(), "image/svg+xml"), {
      class: "save screen",
      "aria-label": `Save as SVG: ${name}`,
    });

  for (const image of document.querySelectorAll("img[data-name]")) {
    const bytes = () => Uint8Array.from(atob(image.src.split(",")[1]), (c) => c.charCodeAt(0));
    const box = html("div", { class: "picture" });
    const hint = html("span", { class: "aside screen", hidden: "" }, "Scroll sideways for the rest. ");
    image.replaceWith(box);
    box.append(image);
    box.after(html("p", { class: "tools" }, hint, saveButton(image.dataset.name, bytes)));
    const fit = () => {
      image.style.setProperty("--least", `${SMALLEST_SCALE * image.naturalWidth}px`);
      hint.hidden = box.scrollWidth <= box.clientWidth + 1;
    };
    image.addEventListener("load", fit);
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);
  }

  // Each column's headings, from the top row of the table's head to its last.
  function headings(rows) {
    const grid = rows.map(() => []);
    rows.forEach((row, top) => {
      let left = 0;
      for (const cell of row.cells) {
        while (grid[top][left] !== undefined) left++;
        for (let down = 0; down < cell.rowSpan; down++) {
          for (let across = 0; across < cell.colSpan; across++) {
            (grid[top + down] ??= [])[left + across] = down ? "" : cell.textContent.trim();
          }
        }
      }
    });
    return (grid[0] ?? []).map((_, at) => grid.map((row) => row[at]).filter(Boolean).join(": "));
  }

  // A table that is too wide is set tighter. Failing that, each number stands beside its heading.
  for (const box of document.querySelectorAll(".scroll")) {
    const table = box.querySelector("table");
    const heads = headings([...(table.tHead?.rows ?? [])]);
    for (const row of table.tBodies[0]?.rows ?? []) {
      let at = 0;
      for (const cell of row.cells) {
        if (cell.colSpan === 1 && heads[at]) cell.dataset.head = heads[at];
        at += cell.colSpan;
      }
    }
    let width = null;
    const fit = () => {
      if (width === (width = box.clientWidth)) return;
      table.classList.remove("tight", "stacked");
      for (const name of ["tight", "stacked"]) {
        table.classList.toggle(name, box.scrollWidth > box.clientWidth + 1);
      }
    };
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);
  }

  function reveal(target) {
    for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
      fold.open = true;
    }
    target?.scrollIntoView();
  }

  // Paper has nothing to click, so what is folded away is printed too.
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("details:not([open])")];
    folded.forEach((each) => (each.open = true));
  });
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)));

  return { html, svg, button, download, saveButton, reveal };
})();
