// The address carries the tab and its texts after "#", which browsers do not send to servers. The history
// entry keeps every text whole, so they survive the reload that Gradio makes after a network drop.
const LONGEST_IN_A_LINK = 2000;
const REMEMBER_MILLISECONDS = 150;
const PAUSE_MILLISECONDS = 3000;

let rememberTimer;
let lastTyped = -Infinity;

function link() {
  const tab = currentTab();
  const values = new URLSearchParams(tab === "tweet" ? {} : { tab });
  for (const key of TABS[tab]) {
    const characters = [...textOf(key)];
    if (characters.length) values.set(key, characters.slice(0, LONGEST_IN_A_LINK).join(""));
    if (characters.length > LONGEST_IN_A_LINK) values.set("cut", "1");
  }
  if (tab === "attention") for (const [key, value] of labInLink()) values.set(key, value);
  const url = new URL(location.href);
  url.hash = values;
  return { href: url.href, cut: values.has("cut") };
}

function remember() {
  const texts = textsOf(Object.keys(BOXES));
  const focused = Object.keys(BOXES).find((key) => field(BOXES[key]) === document.activeElement);
  const state = { texts, focused, replaced, offered, lab, tab: currentTab(), language: language() };
  history.replaceState(state, "", link().href);
  // On huggingface.co the page is in a frame, and the address that the visitor sees is its parent's.
  if (window.parent !== window) window.parent.postMessage({ hash: location.hash }, "https://huggingface.co");
}

function rememberSoon() {
  clearTimeout(rememberTimer);
  rememberTimer = setTimeout(remember, REMEMBER_MILLISECONDS);
}

const hasPaused = () => performance.now() - lastTyped > PAUSE_MILLISECONDS;

// Keys that are pressed during Gradio's reload would be lost, so it waits for a pause.
async function postponeReload(event) {
  if (event.navigationType !== "reload" || hasPaused()) return;
  event.preventDefault();
  await until(hasPaused);
  location.reload();
}

async function recall(state) {
  ({ replaced, offered } = state);
  fill(state.texts);
  changeLab(state.lab);
  open(state.tab, {});
  if (!state.focused) return;
  const box = field(BOXES[state.focused]);
  await until(() => box.checkVisibility({ visibilityProperty: true }));
  box.focus();
}

function followLink() {
  const values = new URLSearchParams(location.hash.slice(1));
  const tab = Object.hasOwn(TABS, values.get("tab")) ? values.get("tab") : "tweet";
  open(tab, Object.fromEntries(TABS[tab].filter((key) => values.has(key)).map((key) => [key, values.get(key)])));
  if (tab === "attention") labFromLink(values);
  if (values.has("cut")) say("openedCut");
}

async function copyLink() {
  const { href: own, cut } = link();
  const url = new URL(own);
  url.searchParams.delete("__sign"); // a private Space's access token
  const { href } = url;
  try {
    await navigator.clipboard.writeText(href);
    say(cut ? "copiedCut" : "copied");
  } catch {
    window.prompt(wording()[cut ? "openedCut" : "copy"], href); // the clipboard is closed to plain HTTP and some frames
  }
}
