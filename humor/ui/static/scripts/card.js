// A picture of the verdict and the tinted tweet, drawn from what the page shows.
const CARD = { width: 1200, margin: 70, font: 42, line: 66, tweetTop: 330 };
const CARD_COLOURS = { up: "#d96f00", down: "#2672c8", unsure: "#7b8494", ink: "#1f2430", muted: "#555e6d" };

const cardFont = (size, weight = 400) => `${weight} ${size}px system-ui, sans-serif`;
const shownText = (selector) => document.querySelector(selector)?.textContent.trim().replace(/[ \n]+/g, " ") ?? "";
const sideOf = (element) => ["up", "down", "unsure"].find((side) => element.classList?.contains(side));

// Each piece of the tweet with its place. A line breaks at a space, or inside a run too long for any line.
function layOutTweet(context, tweet) {
  const room = CARD.width - 2 * CARD.margin;
  const pieces = [];
  let x = 0;
  let line = 0;
  let runStart = 0; // the first piece since the last space
  for (const node of tweet.childNodes) {
    if (node.nodeType === Node.TEXT_NODE) {
      const breaks = node.data.includes("\n");
      [x, line, runStart] = [breaks ? 0 : x + CARD.font / 3, line + breaks, pieces.length];
      continue;
    }
    const width = Math.min(room, context.measureText(node.textContent).width + 4);
    if (x + width > room) {
      const run = pieces.slice(runStart);
      const moved = run[0]?.x > 0 && x - run[0].x + width <= room ? run : [];
      const shift = moved[0]?.x ?? x;
      for (const piece of moved) Object.assign(piece, { x: piece.x - shift, line: line + 1 });
      [x, line, runStart] = [x - shift, line + 1, pieces.length - moved.length];
    }
    pieces.push({ node, x, line, width });
    x += width;
  }
  return { pieces, lines: line + 1 };
}

function drawWord(context, { node, x, line, width }) {
  const [left, baseline] = [CARD.margin + x, CARD.tweetTop + line * CARD.line];
  const side = sideOf(node);
  const isRemoved = node.getAttribute("aria-pressed") === "true";
  if (side && !isRemoved && node.textContent) {
    context.fillStyle = context.strokeStyle = CARD_COLOURS[side];
    context.globalAlpha = 0.08 + 0.4 * node.style.getPropertyValue("--strength");
    context.fillRect(left, baseline - CARD.font, width, CARD.font + 13);
    context.globalAlpha = 1;
    context.lineWidth = 4;
    context.setLineDash(side === "down" ? [4, 4] : []);
    context.stroke(new Path2D(`M${left} ${baseline + 13}h${width}`));
  }
  context.fillStyle = CARD_COLOURS[isRemoved ? "unsure" : "ink"];
  context.fillText(node.textContent, left + 2, baseline, width);
  if (isRemoved) context.fillRect(left, baseline - 14, width, 4);
}

function drawVerdict(context, headline) {
  const room = CARD.width - 2 * CARD.margin;
  const { probability, threshold } = headline.dataset;
  const colour = CARD_COLOURS[sideOf(headline)];
  const write = (text, y, font, fillStyle, textAlign, width) => {
    Object.assign(context, { font, fillStyle, textAlign });
    context.fillText(text, CARD.margin + (textAlign === "right" ? room : 0), y, width);
  };
  write(wording().title, 80, cardFont(28), CARD_COLOURS.muted, "left", room);
  write(shownText("#verdict .chance span"), 80, cardFont(28), CARD_COLOURS.muted, "right", room);
  write(shownText("#verdict .chance b"), 160, cardFont(64, 700), colour, "right", 230);
  write(shownText("#verdict h2"), 160, cardFont(64, 700), CARD_COLOURS.ink, "left", room - 260);
  context.fillStyle = "#e5e7eb";
  context.fillRect(CARD.margin, 205, room, 22);
  context.fillStyle = colour;
  context.fillRect(CARD.margin, 205, room * probability, 22);
  context.fillStyle = CARD_COLOURS.ink;
  context.fillRect(CARD.margin + room * threshold - 1, 197, 3, 38);
}

async function saveCard() {
  began("download");
  await until(() => !working.has("prediction") && !working.has("explanation"));
  finished("download");
  const headline = document.querySelector("#verdict:not([data-stale]) .headline");
  const tweet = document.querySelector("#words:not([data-stale]) .tinted");
  if (!headline || !tweet) return say("nothingToSave");

  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d");
  context.font = cardFont(CARD.font);
  const { pieces, lines } = layOutTweet(context, tweet);
  const notes = ["#words .takeaway", "#verdict .funniness span + span", "#verdict .notice"].map(shownText).filter(Boolean);
  const notesTop = CARD.tweetTop + lines * CARD.line + 20;
  Object.assign(canvas, { width: CARD.width, height: notesTop + 46 * notes.length + 20 });
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  drawVerdict(context, headline);
  context.font = cardFont(CARD.font);
  for (const piece of pieces) drawWord(context, piece);
  Object.assign(context, { font: cardFont(28), fillStyle: CARD_COLOURS.muted });
  notes.forEach((note, index) => context.fillText(note, CARD.margin, notesTop + 46 * index, CARD.width - 2 * CARD.margin));
  canvas.toBlob((blob) => save("verdict.png", blob));
}
