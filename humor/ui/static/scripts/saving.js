// Files that are made in the browser.
const CHART_STYLES = [
  "display", "fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray",
  "paint-order", "font-family", "font-size", "font-weight", "text-anchor",
];
const CHART_MARGIN = 14;

function save(name, blob) {
  const anchor = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 10000);
}

function saveDocument(name, html) {
  finished("download");
  if (html) save(name, new Blob([html], { type: "text/html" }));
  else say("nothingToSave");
}

// The file has no style sheet, so each shape takes along the styles that it has on the page.
function saveChart(button) {
  const chart = button.parentElement.querySelector("svg");
  const copy = chart.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  chart.querySelectorAll("*").forEach((shape, index) => {
    const style = getComputedStyle(shape);
    for (const name of CHART_STYLES) copies[index].style.setProperty(name, style.getPropertyValue(name));
  });
  const { width, height } = chart.getBoundingClientRect();
  const inner = { x: CHART_MARGIN, y: CHART_MARGIN, width, height, overflow: "visible" };
  for (const [name, value] of Object.entries(inner)) copy.setAttribute(name, value);

  const sheet = document.createElementNS(chart.namespaceURI, "svg");
  sheet.setAttribute("width", width + 2 * CHART_MARGIN);
  sheet.setAttribute("height", height + 2 * CHART_MARGIN);
  const paper = document.body.classList.contains("dark") ? "#0f0f11" : "#fff";
  sheet.innerHTML = `<rect width="100%" height="100%" fill="${paper}"/>`;
  sheet.append(copy);
  // XML cannot hold the control characters that a tweet may.
  const xml = new XMLSerializer().serializeToString(sheet).replace(/[\0-\x08\v\f\x0e-\x1f]/g, "\ufffd");
  save(`${button.dataset.name}.svg`, new Blob([xml], { type: "image/svg+xml" }));
}
