// Calls the server. Addresses are relative, so each carries the secret.

const GONE = "pictale does not answer. Start it again, and open the new address that it prints.";

export class Refusal extends Error {}

export const url = (path, query = {}) => `api/${path}?${new URLSearchParams(query)}`;

async function request(method, path, query, body) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(url(path, query), {
    method,
    body: isJson ? JSON.stringify(body) : body,
    headers: isJson ? { "Content-Type": "application/json" } : {},
  }).catch(() => null);
  if (response?.ok) return response;
  if (!response || response.status === 403) throw new Error(GONE);
  const { error } = await response.json().catch(() => ({ error: "Something went wrong in pictale" }));
  const message = /[.!?]$/.test(error) ? error : `${error}.`;
  throw response.status < 500 ? new Refusal(message) : new Error(message);
}

export const send = async (method, path, query, body) => (await request(method, path, query, body)).json();

export const get = (path, query) => send("GET", path, query);

export const download = async (path, query) => (await request("GET", path, query)).blob();
