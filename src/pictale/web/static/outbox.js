// Keeps sound in the browser's own store until the server has it, and then erases it.

import { send, STUDY } from "./api.js";

const MOST_BLOCKS = 1000;
const MILLISECONDS_OF_PATIENCE = 10_000;
const MILLISECONDS_BETWEEN_TRIES = 2000;

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const opening = indexedDB.open(STUDY);
opening.onupgradeneeded = () => opening.result.createObjectStore("blocks", { keyPath: "id", autoIncrement: true });
const database = await result(opening);
const blocks = (mode) => database.transaction("blocks", mode).objectStore("blocks");

function change(action) {
  const store = blocks("readwrite");
  action(store);
  store.transaction.commit(); // At once, since the page may be about to go.
  return new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => reject(new Error("The browser cannot keep the sound. The disk may be full."));
  });
}

/** Each block is `{ query, samples }`, where the query says where the server is to put it. */
export const keep = (block) => change((store) => store.add(block));

let retry;

/** Sends all that is held, by whichever tab. If that fails it throws, and tries again by itself. */
export function flush() {
  return navigator.locks.request(STUDY, async () => {
    clearTimeout(retry);
    try {
      while (await sendSome());
    } catch (error) {
      retry = setTimeout(() => flush().catch(() => {}), MILLISECONDS_BETWEEN_TRIES);
      throw error;
    }
  });
}

/** Whether more may be waiting than the blocks that came meanwhile. */
async function sendSome() {
  const held = await result(blocks().getAll(null, MOST_BLOCKS));
  if (!held.length) return false;
  let { token, offset } = held[0].query;
  const run = held.filter(({ query, samples }) => query.token === token && query.offset === offset && (offset += samples.byteLength));
  const piece = new Blob(run.map((each) => each.samples));
  await send("PUT", "visit/stream", run[0].query, piece, AbortSignal.timeout(MILLISECONDS_OF_PATIENCE));
  await change((store) => run.forEach(({ id }) => store.delete(id)));
  return run.length < held.length || held.length === MOST_BLOCKS;
}
