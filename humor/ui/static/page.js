// What Gradio cannot do alone: debouncing, the tweet in the link's fragment, and saving a file.
(() => {
  const timers = {};
  const box = () => document.querySelector("#tweet textarea");
  const wording = () => document.getElementById("humor-header").dataset;
  const LONGEST_LINK = 2000;

  function type(text) {
    box().value = text;
    box().dispatchEvent(new Event("input", { bubbles: true }));
  }

  function link() {
    const url = new URL(location.href);
    const text = box()?.value ?? "";
    url.hash = text ? new URLSearchParams({ t: text.slice(0, LONGEST_LINK) }) : "";
    return url.href;
  }

  function followLink() {
    const text = new URLSearchParams(location.hash.slice(1)).get("t");
    if (text !== null) type(text);
  }

  // A view of an earlier text is dimmed until its successor arrives.
  function markStale() {
    for (const view of document.querySelectorAll("[data-for]")) {
      view.classList.toggle("stale", view.dataset.for !== box()?.value);
    }
  }

  window.humor = {
    start() {
      document.documentElement.lang = document.getElementById("humor-header").lang;
      document.addEventListener("click", (event) => {
        const example = event.target.closest("[data-tweet]");
        if (example) type(example.dataset.tweet);
      });
      window.addEventListener("hashchange", followLink);
      setInterval(markStale, 200);
      // Someone quick may have typed before the page's wording arrived and reset the verdict.
      if (box().value) window.humor.redraw("verdict", 0);
      else followLink();
      document.body.dataset.ready = "true";
    },

    redraw(name, delay) {
      clearTimeout(timers[name]);
      timers[name] = setTimeout(() => {
        if (name === "verdict") history.replaceState(null, "", link());
        document.getElementById(`redraw-${name}`).click();
      }, delay);
    },

    async copyLink() {
      const button = document.getElementById("copy-link");
      try {
        await navigator.clipboard.writeText(link());
        button.dataset.done = wording().copied;
        setTimeout(() => delete button.dataset.done, 2000);
      } catch {
        window.prompt(wording().copy, link()); // the clipboard is closed to plain HTTP and some frames
      }
    },

    save(html) {
      const anchor = document.createElement("a");
      anchor.href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
      anchor.download = "explanation.html";
      anchor.click();
      setTimeout(() => URL.revokeObjectURL(anchor.href), 10000);
    },
  };
})();
