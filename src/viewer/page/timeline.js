// The scoreboard, the clock and the timeline.

import { createSvg, getElement } from "./dom.js";

/** The vertical extent of each kind of mark, in percent of the timeline's height. */
const MARK_EXTENTS = {
  left: [14, 42],
  right: [42, 70],
  disagreement: [80, 100],
  labelled: [0, 100],
};
const GOAL_RADIUS_PX = 5;
/** Equal marks in one of this many columns are drawn once, which bounds the cost of a long log. */
const COLUMN_COUNT = 2000;

/** @param {Match} match */
export function showTeams({ names }) {
  [getElement("left-name").textContent, getElement("right-name").textContent] = names;
  document.title = `${names.join(" – ")} · Kickchain`;
}

/**
 * @param {import("./playback.js").Playback} playback
 * @param {FrameSnapshot} snapshot
 */
export function showClock({ frame, lastFrame, isPlaying }, { score, mode, cycle }) {
  getElement("score").textContent = score.join(" : ");
  getElement("mode").textContent = mode
    .replace(/_l$/, ", left")
    .replace(/_r$/, ", right")
    .replaceAll("_", " ");
  getElement("play").textContent = isPlaying ? "Pause" : "Play";
  Object.assign(getElement("seek"), { max: lastFrame, value: frame });
  if (document.activeElement !== getElement("cycle")) getElement("cycle").value = `${cycle}`;
}

/**
 * @param {Match} match
 * @param {import("./labelling.js").Labelling} labelling
 */
export function drawTimeline({ frame_count, events, decisions }, { labelledDecisions, survey }) {
  /** @type {Map<string, SVGElement>} */
  const marks = new Map();
  /**
   * @param {keyof typeof MARK_EXTENTS} className
   * @param {number} frame
   */
  const addMark = (className, frame, isGoalMark = false) => {
    const fraction = frame / Math.max(1, frame_count - 1);
    const key = `${className} ${isGoalMark} ${Math.round(fraction * COLUMN_COUNT)}`;
    if (marks.has(key)) return;
    const [x, [top, bottom]] = [`${100 * fraction}%`, MARK_EXTENTS[className]];
    const mark = isGoalMark
      ? createSvg("circle", { cx: x, cy: `${(top + bottom) / 2}%`, r: GOAL_RADIUS_PX })
      : createSvg("line", { x1: x, x2: x, y1: `${top}%`, y2: `${bottom}%` });
    mark.classList.add(className);
    marks.set(key, mark);
  };
  for (const index of survey?.disagreements ?? []) addMark("disagreement", decisions[index][0]);
  for (const index of labelledDecisions) addMark("labelled", decisions[index][0]);
  for (const { frame, kind, side } of events) addMark(side, frame, isGoal(kind));
  getElement("marks").replaceChildren(...marks.values());
}

/** @param {string} kind */
export function isGoal(kind) {
  return kind === "goal" || kind === "penalty_score";
}
