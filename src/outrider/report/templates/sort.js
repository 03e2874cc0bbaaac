// A cell sorts by its data-sort attribute, or else by its text.
const sortKey = (cell) => (cell.dataset.sort ?? cell.textContent).trim();
const collator = new Intl.Collator("en", { numeric: true });
const compare = (a, b) => (a && b && !isNaN(a - b) ? a - b : collator.compare(a, b));

for (const button of document.querySelectorAll("table.sortable > thead button")) {
  button.addEventListener("click", () => {
    const heading = button.closest("th");
    const body = heading.closest("table").tBodies[0];
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = direction > 0 ? "ascending" : "descending";
    const rows = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
    rows.sort(([a], [b]) => direction * compare(a, b));
    for (const [, row] of rows) body.append(row);
  });
}
