// What the page is working on, and its short messages.
const MESSAGE_MILLISECONDS = 4000;
const QUICK_MILLISECONDS = 350; // work that is done by then goes unmentioned
const POLL_MILLISECONDS = 10;

const working = new Set();
let message = "";
let messageTimer;

const wording = () => JSON.parse(document.getElementById("wording").dataset.wording);

async function until(isTrue) {
  while (!isTrue()) await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
}

function showStatus() {
  const status = document.getElementById("status");
  if (!status) return;
  const [, work] = wording().work.find(([name]) => working.has(name)) ?? [null, wording().otherWork];
  status.textContent = message || (working.size ? work : "");
}

function say(key) {
  message = wording()[key];
  showStatus();
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => {
    message = "";
    showStatus();
  }, MESSAGE_MILLISECONDS);
}

function markWork(name, underWay) {
  for (const slot of document.querySelectorAll(`.awaits-${name}`)) slot.toggleAttribute("data-stale", underWay);
  document.body.toggleAttribute("data-working", working.size > 0);
}

function began(name) {
  working.add(name);
  markWork(name, true);
  setTimeout(showStatus, QUICK_MILLISECONDS);
}

function finished(name) {
  working.delete(name);
  markWork(name, false);
  showStatus();
}

// A view that is not redrawn stays dimmed, since it is of an earlier text.
function abandoned(name) {
  working.delete(name);
  markWork(name, true);
  showStatus();
}

function addStatusLine() {
  const status = Object.assign(document.createElement("p"), { id: "status", className: "toast", role: "status" });
  document.body.append(status);
}
