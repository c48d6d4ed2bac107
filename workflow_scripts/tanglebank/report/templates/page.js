"use strict";

const SEARCHABLE_ROWS = 15;
const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const table = heading.closest("table");
  const numeric = heading.classList.contains("number");
  const was = heading.getAttribute("aria-sort");
  const descending = was ? was === "ascending" : numeric;
  const compare = numeric
    ? (a, b) => (a.dataset.value ?? -Infinity) - (b.dataset.value ?? -Infinity)
    : (a, b) => collator.compare(a.textContent, b.textContent);

  const cells = Array.from(table.tBodies[0].rows, (row) => row.cells[heading.cellIndex]);
  cells.sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
  table.tBodies[0].append(...cells.map((cell) => cell.parentElement));
  for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

function addSearch(table) {
  const box = document.createElement("input");
  box.type = "search";
  box.placeholder = box.ariaLabel = "Find a name";
  box.addEventListener("input", () => {
    const wanted = box.value.trim().toLowerCase();
    const matches = (cell) => cell.textContent.toLowerCase().includes(wanted);
    for (const row of table.tBodies[0].rows) row.hidden = !Array.from(row.cells).some(matches);
  });
  table.parentElement.before(box);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const table of document.querySelectorAll("table")) {
  if (table.tBodies[0].rows.length > SEARCHABLE_ROWS) addSearch(table);
}
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", () => (document.querySelector(link.hash).open = true));
}
