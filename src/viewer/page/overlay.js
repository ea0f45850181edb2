// A decision on the pitch: its chains, and the estimated positions. Lengths are in metres.

import { createSvg, formatCount, getElement, joinClasses } from "./dom.js";
import {
  BALL_RADIUS,
  PLAYER_RADIUS,
  TEXT_BASELINE_OFFSET,
  getDistance,
  getSide,
  getUniformNumber,
  lerp,
  toMetres,
} from "./pitch.js";

const ARROW_HEAD_LENGTH = 1;
const BALL_HOLDER_RADIUS = PLAYER_RADIUS * 1.6;
const PREDICTION_RADIUS = 0.3;
/** The minimum distance from a chain's caption to a player or another caption. */
const MIN_CAPTION_DISTANCE = 1.7;
/** The distances beyond an arrow's tip that are tried for its caption. */
const CAPTION_OFFSETS = [1, 2, 3, 4, 5];
/** The observation age, in cycles, at which an estimated player is drawn at half opacity. */
const HALF_OPACITY_AGE = 12;

/** @typedef {import("./inspector.js").Inspector} Inspector */

/**
 * @param {Inspector} inspector
 * @param {FrameSnapshot} snapshot
 * @param {boolean} isPlaying
 */
export function drawOverlay(inspector, snapshot, isPlaying) {
  const { inspection } = inspector;
  const overlay = getElement("overlay");
  overlay.replaceChildren();
  getElement("captions").replaceChildren();
  if (!inspection) return;
  if (isPlaying) return overlay.append(createChain(inspection.candidates[0]?.steps ?? [], "best"));
  const holder = snapshot.players[inspector.ballHolder];
  if (holder) overlay.append(createCircle("ball-holder", toMetres(holder), BALL_HOLDER_RADIUS));
  if (inspector.showsBelief) overlay.append(...createEstimates(inspection, snapshot));
  const explained = inspection.candidates[inspector.focusedIndex];
  if (explained) overlay.append(...createPredictions(explained, inspection, snapshot));
  // The best chains are appended last, so that they are drawn on top.
  for (const index of inspector.visibleIndices.toReversed()) {
    const className = joinClasses(inspector.getFlags(index));
    // Only highlighted chains are drawn in full; the others would cover the pitch.
    const steps = inspection.candidates[index].steps.slice(0, className ? undefined : 1);
    const chain = createChain(steps, className);
    chain.setAttribute("data-chain", `${index}`);
    overlay.append(chain);
  }
  if (inspection.comparison_choice?.agrees === false)
    overlay.append(createChain(inspection.comparison_choice.steps, "comparison"));
  getElement("captions").append(...createCaptions(inspector, inspection, snapshot));
}

/**
 * @param {string} className
 * @param {Point} centre
 * @param {number} radius
 */
function createCircle(className, [cx, cy], radius) {
  return createSvg("circle", { class: className, cx, cy, r: radius });
}

/**
 * @param {Inspection} inspection
 * @param {FrameSnapshot} snapshot
 */
function createEstimates({ estimated_players, estimated_ball }, snapshot) {
  const players = estimated_players.map(({ player, position, age }) => {
    const actual = snapshot.players[player];
    const name = `${getSide(player)} ${getUniformNumber(player)}`;
    const opacity = HALF_OPACITY_AGE / (HALF_OPACITY_AGE + age);
    const points = `${position} ${actual ? toMetres(actual) : ""}`;
    return createSvg(
      "g",
      { class: getSide(player), opacity, "pointer-events": "all" },
      createSvg("title", {}, `Estimated position of ${name}, ${formatCount(age, "cycle")} old`),
      createSvg("polyline", { class: "estimate", points }),
      createCircle("estimate", position, PLAYER_RADIUS),
    );
  });
  if (!estimated_ball) return players;
  return [...players, createCircle("estimate", estimated_ball, BALL_RADIUS)];
}

/**
 * A dot for each player's predicted position after each step, joined to its position before.
 * @param {Candidate} candidate
 * @param {Inspection} inspection
 * @param {FrameSnapshot} snapshot
 */
function createPredictions({ predicted_players }, { estimated_players }, snapshot) {
  const positions = snapshot.players.map((player) => (player ? toMetres(player) : null));
  for (const { player, position } of estimated_players) positions[player] = position;
  return predicted_players.map(({ player, step, position }) => {
    const points = `${positions[player] ?? ""} ${position}`;
    positions[player] = position;
    const name = `${getSide(player)} ${getUniformNumber(player)}`;
    return createSvg(
      "g",
      { class: getSide(player), "pointer-events": "all" },
      createSvg("title", {}, `Predicted position of ${name} after action ${step + 1}`),
      createSvg("polyline", { class: "prediction", points }),
      createCircle("prediction", position, PREDICTION_RADIUS),
    );
  });
}

/**
 * @param {ChainStep[]} steps
 * @param {string} className
 */
function createChain(steps, className) {
  const arrows = steps.map(({ from, to, stroke, text, probability }, index) => {
    const base = lerp(to, from, Math.min(1, ARROW_HEAD_LENGTH / getDistance(from, to)));
    const [x, y] = [(to[1] - base[1]) / 2, (base[0] - to[0]) / 2];
    const head = [[base[0] + x, base[1] + y], to, [base[0] - x, base[1] - y]];
    return createSvg(
      "g",
      { class: joinClasses({ later: index > 0 }) },
      createSvg("title", {}, `${text}, ${Math.round(100 * probability)}%`),
      createSvg("polyline", { class: "hit-area", points: `${from} ${to}` }),
      createSvg("polyline", { class: `step ${stroke}`, points: `${from} ${base}` }),
      createSvg("polygon", { class: "head", points: head.join(" ") }),
    );
  });
  return createSvg("g", { class: `chain ${className}` }, ...arrows);
}

/**
 * The row numbers of the short list, each moved beyond its arrow until it overlaps nothing.
 * @param {Inspector} inspector
 * @param {Inspection} inspection
 * @param {FrameSnapshot} snapshot
 */
function createCaptions(inspector, { candidates }, snapshot) {
  const occupied = snapshot.players.filter((player) => player !== null).map(toMetres);
  const isFree = (/** @type {Point} */ position) =>
    occupied.every((other) => getDistance(position, other) > MIN_CAPTION_DISTANCE);
  return inspector.visibleIndices.flatMap((index, row) => {
    const { from, to } = candidates[index].steps[0];
    const length = getDistance(from, to);
    if (!candidates[index].listed || length === 0) return [];
    const positions = CAPTION_OFFSETS.map((offset) => lerp(from, to, 1 + offset / length));
    const [x, y] = positions.find(isFree) ?? positions[0];
    occupied.push([x, y]);
    return [createSvg("text", { class: "caption", x, y: y + TEXT_BASELINE_OFFSET }, `${row + 1}`)];
  });
}
