// Decides whether a screen may be left. Only staff end a visit, and unsaved work is asked about.

import { recall, remember } from "./memory.js";

let isUnsaved = () => false;

export function guardLeaving(check, signal) {
  isUnsaved = check;
  signal.addEventListener("abort", () => (isUnsaved = () => false));
}

/** The participant's screen that this tab is held on, if any. */
export const heldOn = () => recall("held");

export const holdHere = () => remember("held", location.hash);

/** Leaves the participant's screen, for another of theirs or for the staff's. Back cannot return. */
export function release(hash) {
  remember("held", null);
  location.replace(hash);
}

export const mayLeave = () => !heldOn() && (!isUnsaved() || confirm("Leave without saving?"));

addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
