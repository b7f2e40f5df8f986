// The Attention tab: which head is open, which are off, and which word is followed. A head is "LAYER.HEAD".
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// Until the visitor chooses a head, the one that matters most is open.
let lab = { network: "", head: "", off: [], habit: "" };

const headCells = () => [...document.querySelectorAll("[data-head]")];
const headCell = (head) => headCells().find((cell) => cell.dataset.head === head);
const headsOfLayer = (layer) => headCells().map((cell) => cell.dataset.head).filter((head) => head.startsWith(`${layer}.`));
const areOff = (heads) => heads.every((head) => lab.off.includes(head));

function openHead() {
  return headCell(lab.head) ? lab.head : (document.querySelector(".head-map")?.dataset.top ?? lab.head);
}

function showMap() {
  const opened = openHead();
  const habit = headCells().some((cell) => cell.dataset.habit === lab.habit) ? lab.habit : "";
  for (const cell of headCells()) {
    cell.setAttribute("aria-current", cell.dataset.head === opened);
    cell.tabIndex = cell.dataset.head === opened ? 0 : -1;
    cell.dataset.off = lab.off.includes(cell.dataset.head);
    cell.dataset.found = habit && cell.dataset.habit === habit;
  }
  for (const button of document.querySelectorAll("[data-layer]")) {
    button.setAttribute("aria-pressed", areOff(headsOfLayer(button.dataset.layer)));
  }
  for (const button of document.querySelectorAll("[data-find]")) {
    button.setAttribute("aria-pressed", button.dataset.find === habit);
  }
  if (!headCells().length) return;
  if (habit) document.querySelector(".habit-finder").open = true;
  const toggle = document.querySelector(".do-switch-head");
  toggle.textContent = areOff([opened]) ? toggle.dataset.off : toggle.dataset.on;
  document.querySelector(".do-switch-on").disabled = !lab.off.length;
}

function showLab() {
  showMap();
  const followed = document.querySelector("[data-followed]")?.dataset.followed;
  for (const word of document.querySelectorAll('[data-start][role="button"]')) {
    word.setAttribute("aria-pressed", word.dataset.start === followed);
  }
  const networks = document.getElementById("network-choice");
  if (networks) networks.selectedIndex = Math.max(0, [...networks.options].findIndex(({ value }) => value === lab.network));
  setField("lab-network", lab.network);
  setField("lab-open", openHead());
  setField("lab-off", lab.off.join("_"));
}

function changeLab(changes) {
  Object.assign(lab, changes);
  showLab();
  rememberSoon();
}

function switchHeads(heads) {
  const others = lab.off.filter((head) => !heads.includes(head));
  changeLab({ off: areOff(heads) ? others : [...others, ...heads] });
}

function labInLink() {
  return Object.entries({ network: lab.network, head: lab.head, off: lab.off.join("_") }).filter(([, value]) => value);
}

function labFromLink(values) {
  const off = (values.get("off") ?? "").split("_").filter(Boolean);
  changeLab({ network: values.get("network") ?? "", head: values.get("head") ?? "", off });
}

function pressOnMap(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key.toLowerCase() === "x") switchHeads([openHead()]);
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  const next = openHead().split(".").map((number, axis) => Number(number) + ARROWS[event.key][axis]).join(".");
  if (!headCell(next)) return;
  changeLab({ head: next });
  headCell(next).focus();
}

function pointAtWord({ target }) {
  const index = target.closest?.("[data-looks]")?.dataset.looks;
  for (const link of document.querySelectorAll(".head-charts .link")) {
    link.classList.toggle("unfollowed", index !== undefined && link.dataset.from !== index);
  }
}

const LAB_ACTIONS = {
  ".do-open-lab": () => {
    open("attention", {});
    window.scrollTo(0, 0);
  },
  "[data-head]": (cell) => changeLab({ head: cell.dataset.head }),
  "[data-layer]": (button) => switchHeads(headsOfLayer(button.dataset.layer)),
  "[data-find]": (button) => changeLab({ habit: lab.habit === button.dataset.find ? "" : button.dataset.find }),
  "[data-start]": (word) => setField("lab-followed", word.dataset.start),
  ".do-switch-head": () => switchHeads([openHead()]),
  ".do-switch-top": (button) => changeLab({ off: button.dataset.heads.split(" ").filter(Boolean) }),
  ".do-switch-on": () => changeLab({ off: [] }),
};

function listenInLab() {
  const tab = document.getElementById("tab-attention");
  for (const type of ["pointerover", "focusin"]) tab.addEventListener(type, pointAtWord);
  tab.addEventListener("keydown", (event) => {
    if (event.target.matches("[data-head]")) pressOnMap(event);
  });
  tab.addEventListener("change", ({ target }) => {
    if (target.id === "network-choice") changeLab({ network: target.value });
  });
  document.addEventListener("input", ({ target }) => {
    if (target === field("lab-tweet")) setField("tweet", target.value);
    if (target !== field("tweet")) return;
    setField("lab-tweet", target.value);
    setField("lab-followed", "");
  });
}
