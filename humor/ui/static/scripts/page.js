// Starts the page, switches its language, and sends each click to what it does.
const ACTIONS = {
  ".do-restore": restore,
  ".do-compare": editAndCompare,
  ".do-copy-link": copyLink,
  ".do-download": () => began("download"),
  ".do-save-card": saveCard,
  ".do-save-chart": saveChart,
  ".do-put-back": putBack,
  ".do-sort": sortTable,
  "[data-word]": toggleWord,
  "[data-language]": (button) => setLanguage(button.dataset.language),
  "[data-tweet]": showTweet,
  ...LAB_ACTIONS,
};

const language = () => field("language").value;

function showTweet(button) {
  if (currentTab() !== "tweet") window.scrollTo(0, 0);
  offerTweet(button.dataset.tweet);
  setTimeout(() => document.getElementById("answer").scrollIntoView({ block: "nearest" }), 100);
}

async function setLanguage(code) {
  setField("language", code);
  for (const button of document.querySelectorAll("[data-language]")) {
    button.setAttribute("aria-pressed", button.dataset.language === code);
  }
  // Gradio's own few words follow the switch that its settings panel uses.
  const core = performance.getEntriesByType("resource").find(({ name }) => /\/assets\/core-[\w-]+\.js$/.test(name));
  if (core) (await import(core.name)).changeLocale?.(code);
}

function browserLanguage() {
  return navigator.languages.map((tag) => tag.slice(0, 2)).find((code) => ["es", "en"].includes(code)) ?? "en";
}

function listen() {
  document.addEventListener("click", (event) => {
    for (const [selector, action] of Object.entries(ACTIONS)) {
      const target = event.target.closest(selector);
      if (target) action(target);
    }
    rememberSoon();
  });
  document.addEventListener("keydown", (event) => {
    if (!event.target.matches("[data-word], [data-start]") || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
  document.addEventListener("input", (event) => {
    if (event.target === field("tweet")) putBack();
    if (event.target.closest("#row-filter")) filterTable();
    if (event.isTrusted) lastTyped = performance.now();
    rememberSoon();
  });
  // The first key replaces an example, as it would a placeholder.
  field("tweet").addEventListener("focus", ({ target }) => {
    if (!isOwn("t")) target.select();
  });
  for (const type of ["change", "drop"]) document.addEventListener(type, checkUpload, true);
  window.addEventListener("hashchange", followLink);
  window.navigation?.addEventListener("navigate", postponeReload);
}

function openFirstTexts() {
  if (history.state?.texts) return recall(history.state);
  offerTweet(document.querySelector("#examples [data-tweet]").dataset.tweet);
  followLink();
}

window.humor = {
  finished,
  failed: abandoned,
  redraw,
  drawn,
  saveDocument,

  async start() {
    addStatusLine();
    await buildTabs();
    watchTabs();
    listenInLab();
    watchFileResults();
    setLanguage(history.state?.language ?? browserLanguage());
    openFirstTexts();
    listen();
    document.body.dataset.started = "true";
  },

  reworded() {
    document.documentElement.lang = language();
    document.title = wording().title;
    showStatus();
    requestAnimationFrame(showLab);
    document.body.dataset.ready = "true";
  },
};
