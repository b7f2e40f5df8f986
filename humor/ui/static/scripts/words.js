// Words that the visitor has clicked out of the tweet.
const removed = new Set();

function showRemoved() {
  for (const word of document.querySelectorAll("[data-word]")) {
    word.setAttribute("aria-pressed", removed.has(word.dataset.word));
  }
  setField("removed", [...removed].join(" "));
}

function toggleWord(word) {
  const isOfEarlierText = word.closest("[data-for]").dataset.for !== textOf("t");
  if (isOfEarlierText) return;
  if (!removed.delete(word.dataset.word)) removed.add(word.dataset.word);
  showRemoved();
}

function putBack() {
  removed.clear();
  showRemoved();
}
