// Keyboard, button and mouse handlers.

import { buildApiUrl } from "./api.js";
import { createHtml, getElement, openDialog, showMessage } from "./dom.js";
import { openLabelList } from "./panel.js";
import { isGoal } from "./timeline.js";

const LONG_STEP_FRAMES = 50;
/** How many frames before a goal its replay starts. */
const GOAL_LEAD_FRAMES = 50;
/** Keys that ignore auto-repeat, because each press changes a file or toggles a pick. */
const NON_REPEATING_KEYS = /^(U|Shift\+U|R|S|P|[1-9])$/;
/** @type {Record<string, string>} */
const KEY_NAMES = {
  " ": "Space",
  "=": "+",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

/** @typedef {import("./main.js").Viewer} Viewer */
/** @typedef {[key: string, buttonId: string, description: string, handler: () => unknown]} Control */

/**
 * @param {Viewer} viewer
 * @returns {Control[]}
 */
function createPlaybackControls(viewer) {
  const { match, playback, pitch } = viewer;
  const stepBy = (/** @type {number} */ frames) => () => playback.pause(playback.frame + frames);
  const scaleSpeed = (/** @type {number} */ factor) => () => {
    const speed = playback.speed * factor;
    if (!getElement("speed").querySelector(`[value="${speed}"]`)) return;
    playback.speed = speed;
    getElement("speed").value = `${speed}`;
  };
  const goToNextGoal = () => {
    const startFrames = match.events
      .filter(({ kind }) => isGoal(kind))
      .map(({ frame }) => frame - GOAL_LEAD_FRAMES);
    if (startFrames.length === 0) return showMessage("This match has no goal.");
    playback.seek(startFrames.find((frame) => frame > playback.frame) ?? startFrames[0]);
  };
  const toggleZoom = () => {
    pitch.isZoomed = !pitch.isZoomed;
    getElement("zoom").ariaPressed = `${pitch.isZoomed}`;
    pitch.drawFrame(playback.position);
  };
  return [
    ["Space", "play", "Play or pause", () => playback.togglePlaying()],
    ["G", "next-goal", "The build-up to the next goal", goToNextGoal],
    ["←", "back", "One cycle back", stepBy(-1)],
    ["→", "forward", "One cycle forward", stepBy(1)],
    ["Shift+←", "", `${LONG_STEP_FRAMES} cycles back`, stepBy(-LONG_STEP_FRAMES)],
    ["Shift+→", "", `${LONG_STEP_FRAMES} cycles forward`, stepBy(LONG_STEP_FRAMES)],
    ["Home", "", "The start", stepBy(-Infinity)],
    ["End", "", "The end", stepBy(Infinity)],
    ["-", "", "Slower", scaleSpeed(0.5)],
    ["+", "", "Faster", scaleSpeed(2)],
    ["Z", "zoom", "Zoom in on the ball", toggleZoom],
    ["S", "picture", "Save this cycle as SVG", () => savePicture(viewer)],
  ];
}

/**
 * @param {Viewer} viewer
 * @returns {Control[]}
 */
function createLabellingControls(viewer) {
  const { match, playback, inspector, labelling } = viewer;
  /**
   * Positive for a decision after the current position, and negative for one before it.
   * @param {number} decision
   */
  const getOffset = (decision) =>
    inspector.decision >= 0
      ? decision - inspector.decision
      : match.decisions[decision][0] - playback.frame;
  const isLater = (/** @type {number} */ decision) => getOffset(decision) > 0;
  const decisions = [...match.decisions.keys()];
  const goToPrevious = () => viewer.goToDecision(decisions.findLast((d) => getOffset(d) < 0));
  const goToNext = () => viewer.goToDecision(decisions.find(isLater));
  const goToUncertain = async () => viewer.goToDecision(await labelling.suggestDecision());
  const goToDisagreement = async () => {
    const { disagreements } = await labelling.loadSurvey();
    viewer.goToDecision(disagreements.find(isLater) ?? disagreements[0]);
  };
  const listLabels = () => openLabelList(labelling, (decision) => viewer.goToDecision(decision));
  return [
    ["Shift+D", "previous-decision", "The previous decision", goToPrevious],
    ["D", "next-decision", "The next decision", goToNext],
    ["N", "next-uncertain", "Where the model is least sure", goToUncertain],
    ["X", "next-disagreement", "Where the two models disagree", goToDisagreement],
    ["B", "belief", "Show the player's belief", () => inspector.toggleSetting("showsBelief")],
    ["A", "all", "List all the chains", () => inspector.toggleSetting("showsAll")],
    ["↑", "", "Explain the chain above", () => inspector.moveFocus(-1)],
    ["↓", "", "Explain the chain below", () => inspector.moveFocus(1)],
    ["P", "", "Pick the explained chain", () => inspector.togglePick(inspector.focusedIndex)],
    ["Escape", "", "Clear the picks", () => inspector.clearPicks()],
    ["Enter", "save", "Save the label", () => labelling.saveLabel()],
    ["U", "undo", "Undo this tab's last label change", () => labelling.undoChange()],
    ["Shift+U", "redo", "Redo", () => labelling.redoChange()],
    ["L", "labels", "List the labels", listLabels],
    ["R", "retrain", "Retrain on all the labels", () => labelling.retrainModel()],
    ["?", "help", "List the keys", () => openDialog("key-dialog")],
  ];
}

/** @param {Viewer} viewer */
function savePicture({ playback, inspector }) {
  /** @type {Record<string, string>} */
  const parameters = { frame: `${playback.frame}` };
  if (inspector.decision >= 0 && !playback.isPlaying) parameters.decision = `${inspector.decision}`;
  if (!playback.snapshot) return;
  const download = `cycle-${playback.snapshot.cycle}.svg`;
  createHtml("a", { href: buildApiUrl("picture", parameters), download }).click();
}

/**
 * The key of `event`, as a `Control` names it.
 * @param {KeyboardEvent} event
 */
function getKeyName({ key, shiftKey }) {
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return shiftKey && /^[A-Z←→]$/.test(name) ? `Shift+${name}` : name;
}

/**
 * Whether the browser or the focused element handles this key.
 * @param {KeyboardEvent} event
 */
function isReservedKey({ key, target, ctrlKey, metaKey, altKey, isComposing }) {
  const focused = /** @type {Element} */ (target);
  if (ctrlKey || metaKey || altKey || isComposing || document.querySelector("dialog[open]"))
    return true;
  if (focused.matches("#comment")) return key !== "Enter";
  return (
    focused.matches("#cycle, select") || (focused.matches("button") && [" ", "Enter"].includes(key))
  );
}

/** @param {Viewer} viewer */
export function connectControls(viewer) {
  const { inspector } = viewer;
  const controls = [...createPlaybackControls(viewer), ...createLabellingControls(viewer)];
  const listKey = (/** @type {string} */ key, /** @type {string} */ description) =>
    getElement("keys").append(createHtml("dt", {}, key), createHtml("dd", {}, description));
  for (const [key, buttonId, description, onclick] of controls) {
    listKey(key, description);
    if (buttonId)
      Object.assign(getElement(buttonId), { title: `${description} (${key})`, onclick });
  }
  listKey("1 to 9", "Pick chains, best first");
  document.onkeydown = (event) => {
    // Auto-repeat of Enter would also click a focused button, such as Undo, repeatedly.
    if (event.repeat && event.key === "Enter") return event.preventDefault();
    if (isReservedKey(event)) return;
    const name = getKeyName(event);
    const pickRow = () => inspector.togglePick(inspector.visibleIndices[Number(name) - 1]);
    const handler = /^[1-9]$/.test(name) ? pickRow : controls.find(([key]) => key === name)?.[3];
    if (!handler) return;
    event.preventDefault();
    if (event.repeat && NON_REPEATING_KEYS.test(name)) return;
    getElement("comment").blur();
    handler();
  };
  // A button that kept the focus after a click would consume Space and Enter.
  document.onmousedown = ({ target }) => {
    if (target instanceof HTMLButtonElement) setTimeout(() => target.blur());
  };
  getElement("message").onclick = () => showMessage("");
  connectChains(inspector);
  connectInputs(viewer);
}

/** @param {import("./inspector.js").Inspector} inspector */
function connectChains(inspector) {
  const getChainIndex = (/** @type {Event} */ { target }) => {
    const index = /** @type {Element} */ (target)
      .closest("[data-chain]")
      ?.getAttribute("data-chain");
    return index ? Number(index) : undefined;
  };
  for (const id of ["candidates", "overlay"]) {
    getElement(id).onmousemove = (event) => inspector.focusCandidate(getChainIndex(event));
    getElement(id).onclick = (event) => inspector.togglePick(getChainIndex(event));
  }
}

/** @param {Viewer} viewer */
function connectInputs({ playback, inspector, labelling }) {
  /**
   * @param {string} id
   * @param {(value: string) => unknown} handler
   */
  const onChange = (id, handler) => {
    getElement(id).onchange = () => {
      const { value } = getElement(id);
      getElement(id).blur();
      handler(value);
    };
  };
  getElement("seek").oninput = () => playback.seek(getElement("seek").valueAsNumber);
  getElement("comment").oninput = () => inspector.setComment(getElement("comment").value);
  onChange("cycle", (cycle) => playback.pauseAtCycle(Number(cycle)));
  onChange("speed", (speed) => (playback.speed = Number(speed)));
  onChange("comparison", (name) => {
    if (name !== "/file") return labelling.setComparisonModel(name || null);
    labelling.onChange();
    return getElement("comparison-file").click();
  });
  onChange("comparison-file", async () => {
    const file = getElement("comparison-file").files?.[0];
    // Otherwise selecting the same file again would fire no change event.
    getElement("comparison-file").value = "";
    if (file) labelling.setComparisonModel(file.name, await file.text());
  });
}
