// Asks the server to redraw a view, once its inputs are still and its tab is open.
const tickets = {};
const timers = {};
const postponed = new Set();

const isOnOpenTab = (name) => document.querySelector(`#tab-${currentTab()} .awaits-${name}`) !== null;

function redraw(name, delay) {
  tickets[name] = (tickets[name] ?? 0) + 1;
  clearTimeout(timers[name]);
  if (!isOnOpenTab(name)) {
    postponed.add(name);
    abandoned(name);
    return;
  }
  postponed.delete(name);
  began(name);
  timers[name] = setTimeout(() => setField(`ticket-${name}`, String(tickets[name])), delay);
}

function drawn(name, ticket) {
  if (Number(ticket) === tickets[name]) finished(name);
  requestAnimationFrame(() => {
    showRemoved();
    showLab();
  });
}

function watchTabs() {
  const catchUp = () => [...postponed].filter(isOnOpenTab).forEach((name) => redraw(name, 0));
  const changes = { subtree: true, attributeFilter: ["aria-selected"] };
  new MutationObserver(catchUp).observe(document.querySelector(".tabs"), changes);
}
