// Loads the match and connects the components of the page.

import { getJson, sendRequest, setSession } from "./api.js";
import { connectControls } from "./controls.js";
import { showError } from "./dom.js";
import { FrameCache } from "./frames.js";
import { Inspector } from "./inspector.js";
import { Labelling } from "./labelling.js";
import { drawOverlay } from "./overlay.js";
import { showDecision, showStatus } from "./panel.js";
import { Pitch } from "./pitch.js";
import { Playback } from "./playback.js";
import { drawTimeline, showClock, showTeams } from "./timeline.js";

/** The debounce delay of URL updates, which browsers rate-limit. */
const URL_UPDATE_DELAY_MS = 150;

export class Viewer {
  #wasPlaying = false;
  #urlTimer = 0;

  /**
   * @param {Match} match
   * @param {Status} status
   * @param {string} markings An SVG document.
   */
  constructor(match, status, markings) {
    const frames = new FrameCache(match);
    this.match = match;
    this.pitch = new Pitch(frames, markings);
    this.playback = new Playback(match, frames, (snapshot) => this.#renderFrame(snapshot));
    this.inspector = new Inspector(match, () => this.#renderDecision());
    this.labelling = new Labelling(status, this.inspector, () => this.renderStatus());
  }

  /** @param {number | undefined} decision */
  goToDecision(decision) {
    if (decision === undefined) return;
    this.inspector.selectDecision(decision);
    this.playback.pause(this.match.decisions[decision][0]);
  }

  /** Seeks to the cycle in a URL fragment such as `#cycle=1200`. */
  followUrl() {
    const cycle = new URLSearchParams(location.hash.slice(1)).get("cycle");
    return this.playback.pauseAtCycle(Number(cycle));
  }

  renderStatus() {
    showStatus(this.labelling);
    drawTimeline(this.match, this.labelling);
  }

  /** @param {FrameSnapshot} snapshot */
  #renderFrame(snapshot) {
    const { position, frame, isPlaying } = this.playback;
    this.pitch.drawFrame(position);
    showClock(this.playback, snapshot);
    this.inspector.followFrame(frame, isPlaying);
    if (!isPlaying || !this.#wasPlaying) this.#renderDecision();
    this.#wasPlaying = isPlaying;
    clearTimeout(this.#urlTimer);
    const updateUrl = () => history.replaceState(null, "", `#cycle=${snapshot.cycle}`);
    if (!isPlaying) this.#urlTimer = setTimeout(updateUrl, URL_UPDATE_DELAY_MS);
  }

  #renderDecision() {
    const { isPlaying, snapshot } = this.playback;
    // Keeping the previous decision until the next is loaded avoids flicker.
    if (!snapshot || (!isPlaying && this.inspector.inspection && !this.inspector.isLoaded)) return;
    drawOverlay(this.inspector, snapshot, isPlaying);
    showDecision(this.inspector, isPlaying);
  }
}

addEventListener("unhandledrejection", ({ reason }) => showError(reason.message));

async function startViewer() {
  const markings = sendRequest("markings.svg").then((response) => response.text());
  /** @type {Match} */
  const match = await getJson("match");
  setSession(match.session);
  const viewer = new Viewer(match, await getJson("status"), await markings);
  await viewer.followUrl();
  showTeams(match);
  connectControls(viewer);
  addEventListener("hashchange", () => viewer.followUrl());
  addEventListener("focus", () => viewer.labelling.refreshStatus());
  viewer.renderStatus();
  showError(match.warnings.join(" "));
  // The survey plans every decision, so it is requested only when it is displayed.
  if (viewer.labelling.status.reference_model !== null) await viewer.labelling.loadSurvey();
}

void startViewer();
