// The File tab: sorting its table, and refusing an upload before it is sent.
function sortTable(button) {
  const heading = button.closest("th");
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const compareCells = (a, b) =>
    "value" in a.dataset ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent, "es");
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].sort((a, b) => compareCells(a.cells[heading.cellIndex], b.cells[heading.cellIndex]));
  body.append(...(ascending ? rows : rows.reverse()));
}

// Gradio would refuse the same files, but only in English.
function checkUpload(event) {
  const file = (event.dataTransfer ?? event.target).files?.[0];
  if (!file || !event.target.closest("#upload")) return;
  const limits = document.getElementById("file-limits").dataset;
  const known = limits.suffixes.split(" ").some((suffix) => file.name.toLowerCase().endsWith(suffix));
  limits.refused = "";
  if (!known) limits.refused = "unknown-suffix";
  else if (file.size > limits.bytes) limits.refused = "too-large";
  if (limits.refused) {
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "change") event.target.value = "";
  }
}
