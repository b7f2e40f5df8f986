// The boxes and tabs. A text that the page itself replaces can be brought back.
const BOXES = { t: "tweet", a: "before", b: "after", d: "drafts" }; // by their keys in a link
const TABS = { tweet: ["t"], attention: ["t"], compare: ["a", "b"], file: ["d"], model: [] };

let replaced = { tweet: [], compare: [], file: [] };
let offered = {}; // texts that the page put in a box, and that nobody would miss

const field = (id) => document.querySelector(`#${id} :is(textarea, input)`);
const textOf = (key) => field(BOXES[key]).value;
const textsOf = (keys) => Object.fromEntries(keys.map((key) => [key, textOf(key)]));
const isOwn = (key) => textOf(key).trim() !== "" && textOf(key) !== offered[key];
const replacedIn = (tab) => replaced[tab === "attention" ? "tweet" : tab];
const tabButton = (tab) => document.querySelector(`[role="tab"][data-tab-id="${tab}"]`);
const currentTab = () => document.querySelector('[role="tab"][aria-selected="true"]')?.dataset.tabId ?? "tweet";

// Gradio builds a tab only when it is first opened, and the script needs the boxes of them all.
async function buildTabs() {
  for (const tab of ["attention", "compare", "file", "tweet"]) {
    tabButton(tab).click();
    await until(() => currentTab() === tab && field(`tab-${tab}`));
  }
}

function setField(id, value) {
  if (field(id).value === value) return;
  field(id).value = value;
  field(id).dispatchEvent(new Event("input", { bubbles: true }));
}

function fill(texts) {
  for (const [key, text] of Object.entries(texts)) setField(BOXES[key], text);
}

function showRestorable() {
  for (const tab of Object.keys(TABS)) {
    document.getElementById(`tab-${tab}`)?.toggleAttribute("data-restorable", replacedIn(tab)?.length > 0);
  }
}

function wouldLose(texts) {
  const kept = Object.values(texts);
  return Object.keys(texts).some((key) => isOwn(key) && !kept.includes(textOf(key)));
}

function open(tab, texts) {
  if (wouldLose(texts)) replacedIn(tab).push(textsOf(TABS[tab]));
  fill(texts);
  showRestorable();
  tabButton(tab).click();
}

function restore() {
  const stack = replacedIn(currentTab());
  const texts = stack.pop();
  if (wouldLose(texts)) stack.unshift(textsOf(Object.keys(texts)));
  fill(texts);
  showRestorable();
}

function offerTweet(text) {
  open("tweet", { t: text });
  offered.t = textOf("t");
}

// A draft in the Edited box stays where it is.
function editAndCompare() {
  const hasDraft = isOwn("b") && textOf("b") !== textOf("a");
  const text = textOf("t");
  open("compare", hasDraft ? { a: text } : { a: text, b: text });
  Object.assign(offered, hasDraft ? { a: text } : { a: text, b: text });
  window.scrollTo(0, 0);
}
