// @ts-check

const SQUARE = 40;
/** How near to a dot of the graph a click selects its move, in pixels. */
const DOT_RADIUS = { mouse: 8, touch: 22 };

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const queryAll = (selector, within = document) => Array.from(within.querySelectorAll(selector));
/** @type {(selector: string, within?: ParentNode) => HTMLElement} */
const queryOne = (selector, within = document) => queryAll(selector, within)[0];

const main = queryOne("main");
const index = queryOne("nav");
const links = queryAll("li > a", index);
let shown = 0;
/** The move whose position is on the board, or at the start the list itself. */
let current = main;

const getList = () => queryOne(".moves", main);
/** @type {(line: Element | null) => HTMLElement[]} */
const getMoves = (line) => (line ? queryAll(":scope > .move", line) : []);
const isFlipped = () => queryOne(".stage", main).classList.contains("flipped");

/** The move that a line branches from. @type {(line: HTMLElement) => HTMLElement} */
function findAnchor(line) {
  /** @type {Element | null} */
  let element = line.parentElement?.matches(".line") ? line : line.closest(".remark");
  while (element && !element.matches(".move")) element = element.previousElementSibling;
  return element instanceof HTMLElement ? element : getList();
}

/** @type {(move: HTMLElement) => HTMLElement} */
function findPrevious(move) {
  const line = move.parentElement;
  if (move === getList() || !line) return getList();
  const moves = getMoves(line);
  const before = moves[moves.indexOf(move) - 1];
  if (before || line === getList()) return before ?? getList();
  return line.matches(".follows") ? findAnchor(line) : findPrevious(findAnchor(line));
}

/** @type {(move: HTMLElement) => HTMLElement} */
function findNext(move) {
  if (move === getList()) return queryOne(".move", getList()) ?? move;
  const moves = getMoves(move.parentElement);
  return moves[moves.indexOf(move) + 1] ?? move;
}

/** The mainline move that a move descends from. @type {(move: HTMLElement) => HTMLElement} */
function findMainlineMove(move) {
  const line = move.parentElement;
  return move === getList() || line === getList() || !line ? move : findMainlineMove(findAnchor(line));
}

/** The first move of the next variation of the current mainline move. */
function findNextLine() {
  const lines = queryAll(".line", getList()).filter((line) => findMainlineMove(findAnchor(line)) === findMainlineMove(current));
  const line = lines[(lines.findIndex((other) => other.isSameNode(current.parentElement)) + 1) % lines.length];
  return getMoves(line ?? null)[0] ?? current;
}

/** The top left corner of a square. @type {(file: number, rank: number) => number[]} */
const getCorner = (file, rank) => (isFlipped() ? [7 - file, rank] : [file, 7 - rank]).map((step) => step * SQUARE);

/** @type {(move: string | undefined, kind: string) => string} */
function renderArrow(move, kind) {
  if (!move) return "";
  /** @type {(at: number) => number[]} */
  const centre = (at) => getCorner(move.charCodeAt(at) - 97, Number(move[at + 1]) - 1).map((edge) => edge + SQUARE / 2);
  const [x, y] = centre(0);
  const [toX, toY] = centre(2);
  // A drop has no source square.
  if (x === toX && y === toY) return `<circle class="arrow drop ${kind}" cx="${x}" cy="${y}" r="${SQUARE / 2}"/>`;
  const shaft = Math.hypot(toX - x, toY - y) - 20;
  const turn = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  const outline = `M0-3H${shaft}v-5l14 8-14 8v-5H0z`;
  return shaft > 0 ? `<path class="arrow ${kind}" transform="translate(${x} ${y}) rotate(${turn})" d="${outline}"/>` : "";
}

/** `goals` lists the squares that win when a king reaches them. @type {(placement: string, goals: string) => string} */
function renderSquares(placement, goals) {
  const letters = placement.replace(/\d/g, (gap) => ".".repeat(Number(gap))).replaceAll("/", "");
  let svg = "";
  for (const [squareIndex, letter] of [...letters].entries()) {
    const file = squareIndex % 8;
    const rank = 7 - Math.floor(squareIndex / 8);
    const [x, y] = getCorner(file, rank);
    if ((file + rank) % 2 === 0) svg += `<rect class="dark" x="${x}" y="${y}" width="${SQUARE}" height="${SQUARE}"/>`;
    if (goals.includes(`${"abcdefgh"[file]}${rank + 1}`)) svg += `<rect class="goal" x="${x}" y="${y}" width="${SQUARE}" height="${SQUARE}"/>`;
    if (x === 0) svg += `<text x="1" y="${y + 8}">${rank + 1}</text>`;
    if (y === 7 * SQUARE) svg += `<text x="${x + 34}" y="${y + 38}">${"abcdefgh"[file]}</text>`;
    const role = letter.toLowerCase();
    if (role !== ".") svg += `<use href="#${role}" x="${x}" y="${y}" class="${role === letter ? "black" : "white"}"/>`;
  }
  return svg;
}

/** The blast around the destination of `move`. @type {(move: string) => string} */
function renderExplosion(move) {
  const [x, y] = getCorner(move.charCodeAt(2) - 97, Number(move[3]) - 1);
  return `<rect class="explosion" x="${x - SQUARE}" y="${y - SQUARE}" width="${3 * SQUARE}" height="${3 * SQUARE}" rx="${SQUARE}"/>`;
}

/** Shows a side's state as text or, if it is a pocket such as `[Qn]`, as pieces. @type {(element: HTMLElement, state: string) => void} */
function drawState(element, state) {
  const pocket = state.match(/^\[([pnbrq]*)\]$/i)?.[1];
  element.textContent = pocket === undefined ? state : "";
  for (const run of pocket?.match(/(.)\1*/g) ?? []) {
    const role = run[0].toLowerCase();
    const piece = `<use href="#${role}" class="${role === run[0] ? "black" : "white"}"/>`;
    const icon = `<svg class="pocket" viewBox="0 0 ${SQUARE} ${SQUARE}" role="img" aria-label="${run[0]}">${piece}</svg>`;
    element.insertAdjacentHTML("beforeend", icon + (run.length > 1 ? run.length : ""));
  }
}

function drawBoard() {
  const { board = "", move, better, explodes } = current.dataset;
  const [placement, ...states] = board.split("|");
  const svg = queryOne(".board", main);
  const explosion = move && explodes !== undefined ? renderExplosion(move) : "";
  const arrows = renderArrow(better, "better") + renderArrow(move, better ? "flawed" : "played");
  svg.innerHTML = renderSquares(placement, svg.dataset.goals ?? "") + explosion + arrows;
  svg.setAttribute("aria-label", `Board: ${placement}`);

  const game = getMoves(getList());
  const played = game.slice(0, game.indexOf(findMainlineMove(current)) + 1);
  for (const [side, colour] of ["White", "Black"].entries()) {
    const clocks = played.filter((other) => other.matches(`.${colour}`)).flatMap((other) => queryAll("time", other));
    queryOne(`.player.${colour} time`, main).textContent = clocks.at(-1)?.textContent ?? "";
    drawState(queryOne(`.player.${colour} span`, main), states[side] ?? "");
  }
  queryOne(".cursor", main)?.style.setProperty("left", `${(100 * played.length) / game.length}%`);
}

/** Scrolls a box, and not the page, to an element in it. @type {(element: HTMLElement, box: HTMLElement) => void} */
function scrollToElement(element, box) {
  const top = element.offsetTop - box.scrollTop;
  if (top < 0 || top > box.clientHeight * 0.6) box.scrollTop = element.offsetTop - box.clientHeight / 4;
}

/** Stores the view in the URL as `#GAME/MOVE/SIDE`, so that Reload, Back and Forward restore it. */
function saveView() {
  const moveNumber = queryAll(".move", main).indexOf(current) + 1;
  try {
    history.replaceState(null, "", `#${shown + 1}/${moveNumber}/${isFlipped() ? "black" : "white"}`);
  } catch {
    // Safari limits the rate of history updates, which a held key exceeds.
  }
}

/** The move of the dot nearest to a click, or else the move at its x coordinate. @type {(graph: HTMLElement, event: MouseEvent) => HTMLElement} */
function findGraphMove(graph, event) {
  const game = getMoves(getList());
  const box = graph.getBoundingClientRect();
  let ply = Math.min(Math.round(((event.clientX - box.left) / box.width) * game.length), game.length);
  let minDistance = event instanceof PointerEvent && event.pointerType === "touch" ? DOT_RADIUS.touch : DOT_RADIUS.mouse;
  for (const dot of queryAll(".dot", graph)) {
    const { x, y, width, height } = dot.getBoundingClientRect();
    const distance = Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
    if (distance < minDistance) [ply, minDistance] = [Number(dot.dataset.ply), distance];
  }
  return game[ply - 1] ?? getList();
}

/** The last move of the game or, on a position's page, of the current or the best line. */
function findLast() {
  const line = current === getList() ? queryOne(".line", getList()) : current.parentElement;
  return getMoves(getList()).at(-1) ?? getMoves(line ?? null).at(-1) ?? getList();
}

/** @type {(move: HTMLElement) => void} */
function select(move) {
  const hadFocus = document.activeElement?.matches(".move");
  current.removeAttribute("aria-current");
  current.tabIndex = -1;
  current = move;
  current.setAttribute("aria-current", "step");
  current.tabIndex = 0;
  if (hadFocus) current.focus({ preventScroll: true });

  let remark = move.dataset.better ? move.nextElementSibling : null;
  while (remark && !remark.matches(".remark")) remark = remark.nextElementSibling;
  const name = move === getList() ? "The starting position" : move.dataset.name;
  const score = move.querySelector(":scope > small")?.textContent;
  const words = [name, score && `(${score})`, move.dataset.outcome && `${move.dataset.outcome}.`, remark?.firstElementChild?.textContent];
  queryOne(".verdict", main).textContent = words.filter(Boolean).join(" ");
  if (move === getList()) getList().scrollTop = 0;
  else scrollToElement(move, getList());
  queryOne(".variation", main).hidden = findMainlineMove(move) === move;
  drawBoard();
  saveView();
}

function showGame() {
  links[shown].removeAttribute("aria-current");
  const [gameNumber, moveNumber, side] = location.hash.slice(1).split("/");
  const requested = Number(gameNumber) - 1;
  shown = links[requested] ? requested : 0;
  links[shown].setAttribute("aria-current", "page");
  scrollToElement(links[shown], index);
  // This markup comes from the template, which has escaped all text from the input file.
  main.innerHTML = links[shown].nextElementSibling?.textContent ?? "";
  const moves = queryAll(".move", main);
  for (const move of moves) move.tabIndex = -1;
  if (side) queryOne(".stage", main).classList.toggle("flipped", side === "black");
  select(moves[Number(moveNumber) - 1] ?? getList());
}

/** @type {(step: number) => void} */
function changeGame(step) {
  if (links[shown + step]) location.hash = String(shown + step + 1);
}

/** @type {Record<string, () => void>} */
const actions = {
  start: () => select(getList()),
  back: () => select(findPrevious(current)),
  next: () => select(findNext(current)),
  end: () => select(findLast()),
  leave: () => select(findMainlineMove(current)),
  flip: () => {
    queryOne(".stage", main).classList.toggle("flipped");
    drawBoard();
    saveView();
  },
};

/** @type {Record<string, () => void>} */
const keys = {
  home: actions.start,
  arrowleft: actions.back,
  arrowright: actions.next,
  end: actions.end,
  arrowdown: () => select(findNextLine()),
  arrowup: actions.leave,
  f: actions.flip,
  n: () => changeGame(1),
  p: () => changeGame(-1),
};

document.addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  const before = current;
  action();
  // If there is no line to enter or leave, these two keys keep their default action of scrolling.
  if (current !== before || !["ArrowDown", "ArrowUp"].includes(event.key)) event.preventDefault();
});

main.addEventListener("click", (event) => {
  const target = event.target instanceof Element && event.target.closest(".move, .graph, [data-action]");
  if (!(target instanceof HTMLElement)) return;
  if (target.matches(".graph")) {
    select(findGraphMove(target, event));
  } else if (target.dataset.action) {
    actions[target.dataset.action]();
  } else {
    select(target);
  }
});

for (const [number, link] of links.entries()) link.setAttribute("href", `#${number + 1}`);
index.classList.add("scripted");
index.hidden = links.length < 2;
addEventListener("hashchange", showGame);
showGame();
