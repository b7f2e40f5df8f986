// Asks the server to redraw a view, once its inputs are still and its tab is open.
const tickets = {};
const timers = {};
const postponed = new Set();
const inFlight = new Set();

const isOnOpenTab = (name) => document.querySelector(`#tab-${currentTab()} .awaits-${name}`) !== null;

function redraw(name, delay) {
  tickets[name] = (tickets[name] ?? 0) + 1;
  clearTimeout(timers[name]);
  // The server drops slow work once it hears of a newer ticket.
  if (inFlight.delete(name) && field(`newest-${name}`)) setField(`newest-${name}`, String(tickets[name]));
  if (!isOnOpenTab(name)) {
    postponed.add(name);
    abandoned(name);
    return;
  }
  postponed.delete(name);
  began(name);
  timers[name] = setTimeout(() => {
    inFlight.add(name);
    setField(`ticket-${name}`, String(tickets[name]));
  }, delay);
}

function drawn(name, ticket) {
  if (ticket === `${tickets[name]} so far`) document.getElementById("words").removeAttribute("data-stale");
  if (Number(ticket) === tickets[name]) {
    inFlight.delete(name);
    finished(name);
  }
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
