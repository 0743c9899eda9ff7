// Which recordings the list shows, and so which one is corrected next.

import { recall, remember } from "./memory.js";

const isLeft = (recording) => recording.has_audio && recording.state !== "corrected";

export const FILTERS = {
  "All visits": () => true,
  "Not corrected": isLeft,
  "Flagged, not corrected": (recording, flags) => isLeft(recording) && flags[recording.key],
  Corrected: (recording) => recording.state === "corrected",
  "Not transcribed": (recording) => recording.state === "none",
  Unfinished: (recording) => recording.unfinished,
};

/** The list as staff left it. `last` is the recording that they opened last. */
export const view = () => ({ search: "", filter: "All visits", isWhole: false, last: null, ...recall("view") });

export const changeView = (changes) => remember("view", { ...view(), ...changes });

export function shownVisits(study, flags) {
  const { search, filter } = view();
  const isFound = (visit) => visit.person.toLowerCase().includes(search.trim().toLowerCase());
  return study.visits.filter((visit) => isFound(visit) && visit.recordings.some((each) => FILTERS[filter](each, flags)));
}

/** The keys of those further down the list that pass its filter. Of all visits, those that are left to correct. */
export function following(study, flags, key) {
  const { filter } = view();
  const test = filter === "All visits" ? isLeft : FILTERS[filter];
  const shown = new Set(shownVisits(study, flags).flatMap((visit) => visit.recordings));
  const all = study.visits.flatMap((visit) => visit.recordings);
  const rest = all.slice(all.findIndex((each) => each.key === key) + 1);
  return rest.filter((each) => shown.has(each) && each.has_audio && test(each, flags)).map((each) => each.key);
}
