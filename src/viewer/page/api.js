// HTTP requests to the viewer process.

/** The HTTP status for a label that changed after this tab loaded it. */
export const LABEL_CONFLICT = 409;

/**
 * Sent with every request. `tab` selects the undo history, and `session` makes a restarted viewer
 * reject this page, whose indices refer to the previous match.
 */
const client = new URLSearchParams({ tab: crypto.randomUUID() });

export class RequestError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} session */
export function setSession(session) {
  client.set("session", session);
}

/**
 * @param {string} path
 * @param {Record<string, string>} parameters
 */
export function buildApiUrl(path, parameters = {}) {
  return `api/${path}?${new URLSearchParams([...client, ...Object.entries(parameters)])}`;
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function sendRequest(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The request failed. Is `kickchain view` still running?");
  });
  if (!response.ok) throw new RequestError(await response.text(), response.status);
  return response;
}

/** @param {string} path */
export async function getJson(path) {
  return (await sendRequest(buildApiUrl(path))).json();
}

/**
 * @param {string} path
 * @param {object} body
 */
export async function postJson(path, body = {}) {
  const headers = { "content-type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body) };
  return (await sendRequest(buildApiUrl(path), options)).json();
}
