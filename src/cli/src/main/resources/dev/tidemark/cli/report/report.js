// Sorts and filters the overview table.
"use strict";

/** @type {HTMLTableRowElement[]} */
const rows = Array.from(document.querySelectorAll("#overview tbody tr"));
/** @type {HTMLTableCellElement[]} */
const headings = Array.from(document.querySelectorAll("#overview th"));
/** @type {HTMLInputElement | null} */
const filter = document.querySelector("#overview input");

/**
 * A cell with a sort value is compared as a number, and any other as text.
 * @param {HTMLTableCellElement} left
 * @param {HTMLTableCellElement} right
 * @returns {number}
 */
function compare(left, right) {
  return left.dataset.sort === undefined
    ? left.textContent.localeCompare(right.textContent, "en", { numeric: true })
    : Number(left.dataset.sort) - Number(right.dataset.sort);
}

/** @param {number} column */
function sortBy(column) {
  const descends = headings[column].ariaSort === "ascending";
  headings.forEach((heading) => (heading.ariaSort = null));
  headings[column].ariaSort = descends ? "descending" : "ascending";
  rows.sort((a, b) => (descends ? -1 : 1) * compare(a.cells[column], b.cells[column]));
  rows[0].parentElement.append(...rows);
}

/** @param {string} text a row stays if its name and status have every word of it */
function filterBy(text) {
  const words = text.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const shown = (row.cells[0].textContent + " " + row.cells[1].textContent).toLowerCase();
    row.hidden = !words.every((word) => shown.includes(word));
  }
  const count = rows.filter((row) => !row.hidden).length;
  document.querySelector("#overview output").textContent = count + " of " + rows.length;
}

if (filter) {
  headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
  filter.addEventListener("input", () => filterBy(filter.value));
  filterBy(filter.value);
}
