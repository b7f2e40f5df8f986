// The File tab: sorting and filtering its table, and refusing an upload before it is sent.
function sortTable(button) {
  const heading = button.closest("th");
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const compareCells = (a, b) =>
    "value" in a.dataset ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent, "es", { numeric: true });
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].sort((a, b) => compareCells(a.cells[heading.cellIndex], b.cells[heading.cellIndex]));
  body.append(...(ascending ? rows : rows.reverse()));
}

function filterTable() {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const [search, kind] = [...document.querySelectorAll("#row-filter :is(input, select)")].map(({ value }) => plain(value));
  for (const row of document.querySelectorAll("#scored-table tbody tr")) {
    row.hidden = !row.dataset.kinds.includes(kind) || !plain(row.textContent).includes(search);
  }
}

// On a phone the results would start below the screen.
function watchFileResults() {
  const headline = document.getElementById("file-headline");
  let wasScoring = false;
  const follow = () => {
    if (wasScoring && headline.querySelector(".file-done")) headline.scrollIntoView({ block: "start" });
    wasScoring = headline.querySelector(".file-progress") !== null;
  };
  new MutationObserver(follow).observe(headline, { childList: true, subtree: true });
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
