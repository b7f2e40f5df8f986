// Runs in bertviz's frame, before its own script.

// bertviz asks require.js for jQuery and d3. Both are already here.
window.require = { config() {} };
window.requirejs = (_names, draw) => draw(window.jQuery, window.d3);

const SQUARE = 20;
const LABEL_WIDTHS = { ":is(#left, #right) text": 102, "text.token": 76 };

window.lab = {
  words: JSON.parse(document.documentElement.dataset.words),

  // Neighbours differ in lightness as well as in hue.
  colour: (index) => d3.hcl((360 * index) / document.documentElement.dataset.colours, 60, index % 2 ? 62 : 45).toString(),
  width: () => Math.max(300, Math.min(970, document.documentElement.clientWidth - 16)),
  title: (layer, head) => lab.words.title.replace("{layer}", layer + 1).replace("{head}", head + 1),

  numberSquares(container) {
    const numbers = container.selectAll("text").data(container.selectAll("rect").data()).enter().append("text");
    numbers.text((_, index) => index + 1).attr("class", "square");
    numbers.attr("x", (_, index) => (index + 0.5) * SQUARE).attr("y", 14);
  },
};

function fitLabels() {
  for (const [selector, width] of Object.entries(LABEL_WIDTHS)) {
    for (const label of document.querySelectorAll(selector)) {
      if (label.getComputedTextLength() <= width) continue;
      label.setAttribute("textLength", width);
      label.setAttribute("lengthAdjust", "spacingAndGlyphs");
    }
  }
}

window.addEventListener("load", fitLabels);
window.addEventListener("click", () => {
  fitLabels();
  document.querySelector("rect.detail")?.scrollIntoView({ block: "nearest" });
});
