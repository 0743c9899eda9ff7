// Calls the server. Each address carries the secret, which is the page's own path.

const GONE = "pictale does not answer. Start it again, and open the new address that it prints in this browser.";

export const url = (path, query = {}) => `${location.pathname}api/${path}?${new URLSearchParams(query)}`;

async function request(method, path, query, body, signal) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(url(path, query), {
    method,
    body: isJson ? JSON.stringify(body) : body,
    headers: isJson ? { "Content-Type": "application/json" } : {},
    signal,
  }).catch(() => null);
  if (response?.ok) return response;
  if (!response || response.status === 403) throw new Error(GONE);
  const { error } = await response.json().catch(() => ({ error: "Something went wrong in pictale" }));
  throw new Error(sentence(error));
}

export const sentence = (text) => (/[.!?]$/.test(text) ? text : `${text}.`);

export const send = async (...what) => (await request(...what)).json();

export const get = (path, query) => send("GET", path, query);

export const download = async (path, query) => (await request("GET", path, query)).blob();

/** What the browser keeps is kept under this, so that none of it reaches another study. */
export const STUDY = `pictale-${await get("identity")}`;

// After a restart, the tab that has the new secret hands it to the study's older tabs.
const tabs = new BroadcastChannel(STUDY);
tabs.onmessage = ({ data }) => history.replaceState(null, "", data + location.hash);
tabs.postMessage(location.pathname);
