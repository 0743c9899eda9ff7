// The list of visits. Diagnoses are hidden until asked for, since correctors pass through here.

import { send } from "./api.js";
import { editDetails } from "./details.js";
import { address, button, counted, field, fill, h, reporting, visitTitle } from "./dom.js";
import { changeView, FILTERS, shownVisits, view } from "./queue.js";

const STATES = { none: "audio only", automatic: "automatic", supplied: "supplied", corrected: "✓ corrected" };
const FIRST_ROWS = 60;

export function visitList(onChange) {
  let study, flags;
  const choose = (changes) => {
    changeView(changes);
    draw();
  };
  const search = h("input", { type: "search", value: view().search, oninput: () => choose({ search: search.value }) });
  const filter = h("select", { onchange: () => choose({ filter: filter.value }) }, Object.keys(FILTERS).map((name) => new Option(name)));
  filter.value = view().filter;
  const unblind = h("input", { type: "checkbox", onchange: draw });
  const [table, saved] = [h("table"), h("div.toast", { role: "status" })];
  const showAll = button("", () => {
    choose({ isWhole: true });
    table.tBodies[0].rows[FIRST_ROWS].querySelector("a").focus();
  });

  function draw() {
    const matching = shownVisits(study, flags);
    const rows = (view().isWhole ? matching : matching.slice(0, FIRST_ROWS)).map(row);
    fill(showAll, `Show all ${counted(matching.length, "visit")}`).hidden = rows.length === matching.length;
    const columns = ["Participant", "Language", unblind.checked && ["Diagnosis", "MMSE"], "Recordings", "More"];
    const titles = columns.flat().filter(Boolean).map((name) => h("th", { scope: "col" }, name));
    const focused = table.contains(document.activeElement) && document.activeElement.id;
    const nothing = h("tr", {}, h("td.quiet", { colspan: titles.length }, "No visit matches."));
    fill(table, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, rows.length ? rows : nothing));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  /** At the recording that was opened last or, if the filter now hides it, at the next that it shows. */
  function returnToPlace() {
    const { last } = view();
    const place = study.visits.findIndex((visit) => visit.recordings.some((each) => each.key === last));
    if (place < 0) return;
    const shown = shownVisits(study, flags);
    const visit = study.visits.slice(place).find((each) => shown.includes(each)) ?? shown.at(-1);
    if (shown.indexOf(visit) >= FIRST_ROWS) choose({ isWhole: true });
    const chip = document.getElementById(last) ?? document.getElementById(visit?.recordings[0].key);
    chip?.focus({ preventScroll: true });
    chip?.scrollIntoView({ block: "center" });
    changeView({ last: null });
  }

  function offerUndo(title, changes) {
    const undo = reporting(saved, async () => {
      await send("POST", "undo", {}, changes);
      await onChange();
    });
    fill(saved, `The details of ${title} are saved.`, button("Undo", undo), button("Close", () => fill(saved), "button.link"));
  }

  function row(visit) {
    const { person, language, details, recordings } = visit;
    const title = visitTitle(person, details.visit);
    const onClose = (undo) => {
      document.getElementById(edit.id)?.focus(); // The list may have been drawn again while the form was open.
      if (undo) offerUndo(title, undo);
      onChange();
    };
    const edit = button("Details", () => editDetails(title, visit, study, onClose), "button.link");
    Object.assign(edit, { id: `details-${recordings[0].key}`, ariaLabel: `Details of ${title}` });
    const link = (label, screen, values) => h("a", { href: address(screen, { ...values, visit: details.visit }), "aria-label": `${label}: ${title}` }, label);
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, person, details.visit && h("span.quiet", {}, ` visit ${details.visit}`)),
      h("td", {}, language || "–"),
      unblind.checked && [details.label, details.mmse].map((value) => h("td", {}, value || "–")),
      h("td", {}, h("div.chips", {}, recordings.map((each, index) => chip(title, each, index)))),
      h(
        "td.more",
        {},
        !study.readOnly && recordings.some((each) => each.unfinished) && link("Continue", "setup", { participant: person }),
        !study.readOnly && edit,
        study.hasModel && link("Result", "result", { person }),
      ),
    );
  }

  function chip(title, { key, picture, state, unfinished }, index) {
    const name = picture ?? String(index + 1);
    const alarm = unfinished ? "⚠ unfinished" : state !== "corrected" && flags[key] && `⚑ ${flags[key]} flagged`;
    const status = alarm || STATES[state];
    const attributes = { id: key, href: address("correct", { key }), "aria-label": `${title}, picture ${name}: ${status}` };
    return h(`a.chip.${alarm ? "flagged" : state}`, attributes, h("b", {}, name), status);
  }

  const tools = h("div.fields", {}, field("Find a participant", search), field("Show", filter), h("label.check", {}, unblind, "Show diagnoses"));
  const hint = h("p.quiet", {}, "Choose a recording to hear it and correct its transcript.");
  return {
    element: h("section", {}, h("h2", {}, "Visits"), hint, tools, h("div.scroll", {}, table), h("p", {}, showAll), saved),
    returnToPlace,
    show(...latest) {
      [study, flags] = latest;
      draw();
    },
  };
}
