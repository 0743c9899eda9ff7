// The list of visits. Diagnoses are hidden until asked for, since correctors pass through here.

import { editDetails } from "./details.js";
import { address, button, counted, field, fill, h } from "./dom.js";

const STATES = { none: "audio only", automatic: "automatic", supplied: "supplied", corrected: "✓ corrected" };
const FIRST_ROWS = 60;
const FILTERS = {
  "All visits": () => true,
  "Flagged": (recording, flags) => flags[recording.key],
  "Not corrected": (recording) => recording.state !== "corrected",
  "Not transcribed": (recording) => recording.state === "none",
};

export function visitList(onChange) {
  let study, flags;
  let most = FIRST_ROWS;
  const search = h("input", { type: "search", oninput: draw });
  const filter = h("select", { onchange: draw }, Object.keys(FILTERS).map((name) => h("option", {}, name)));
  const unblind = h("input", { type: "checkbox", onchange: draw });
  const table = h("table");
  const showAll = button("", () => {
    most = Infinity;
    draw();
    table.tBodies[0].rows[FIRST_ROWS].querySelector("a").focus();
  });

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const matching = study.visits
      .filter((visit) => visit.person.toLowerCase().includes(wanted))
      .filter((visit) => visit.recordings.some((each) => FILTERS[filter.value](each, flags)));
    const rows = matching.slice(0, most).map(row);
    fill(showAll, `Show all ${counted(matching.length, "visit")}`).hidden = matching.length <= most;
    const columns = ["Participant", "Language", unblind.checked && ["Diagnosis", "MMSE"], "Recordings", "More"];
    const titles = columns.flat().filter(Boolean).map((name) => h("th", { scope: "col" }, name));
    const focused = table.contains(document.activeElement) && document.activeElement.ariaLabel;
    const nothing = h("tr", {}, h("td.quiet", { colspan: titles.length }, "No visit matches."));
    fill(table, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, rows.length ? rows : nothing));
    if (focused) focusOn(focused);
  }

  function focusOn(label) {
    table.querySelector(`[aria-label="${CSS.escape(label)}"]`)?.focus();
  }

  function row(visit) {
    const { person, language, details } = visit;
    const title = details.visit ? `${person}, visit ${details.visit}` : person;
    const onClose = () => {
      focusOn(edit.ariaLabel); // The list may have been drawn again while the form was open.
      onChange();
    };
    const edit = button("Details", () => editDetails(title, visit, onClose), "button.link");
    edit.ariaLabel = `Details of ${title}`;
    const href = address("result", { person, visit: details.visit });
    const result = h("a", { href, "aria-label": `Result of ${title}` }, "Result");
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, person, details.visit && h("span.quiet", {}, ` visit ${details.visit}`)),
      h("td", {}, language ?? "–"),
      unblind.checked && [details.label, details.mmse].map((value) => h("td", {}, value || "–")),
      h("td", {}, h("div.chips", {}, visit.recordings.map((each, index) => chip(title, each, index)))),
      h("td.more", {}, !study.readOnly && edit, study.hasModel && result),
    );
  }

  function chip(title, { key, picture, state, unfinished }, index) {
    const name = picture ?? String(index + 1);
    const alarm = unfinished ? "⚠ unfinished" : flags[key] && `⚑ ${flags[key]} flagged`;
    const status = alarm || STATES[state];
    const attributes = { href: address("correct", { key }), "aria-label": `${title}, picture ${name}: ${status}` };
    return h(`a.chip.${alarm ? "flagged" : state}`, attributes, h("b", {}, name), status);
  }

  const tools = h("div.fields", {}, field("Find a participant", search), field("Show", filter), h("label.check", {}, unblind, "Show diagnoses"));
  const hint = h("p.quiet", {}, "Choose a recording to hear it and correct its transcript.");
  return {
    element: h("section", {}, h("h2", {}, "Visits"), hint, tools, h("div.scroll", {}, table), h("p", {}, showAll)),
    show(...latest) {
      [study, flags] = latest;
      draw();
    },
  };
}
