// The study at a glance. The list comes first, and what takes longer follows.

import { get } from "./api.js";
import { fill, h, notice, reporting } from "./dom.js";
import { findings } from "./findings.js";
import { visitList } from "./visits.js";
import { workPanel } from "./work.js";

export async function studyScreen(root, _, signal) {
  let study = await get("study");
  let flags = {};
  const [tiles, checked, trouble] = [h("div.tiles"), h("div"), notice()];
  const list = visitList(() => refresh());
  const draw = () => {
    fill(tiles, summary(study.visits, flags));
    list.show(study, flags);
  };
  const drawTheRest = reporting(trouble, async () => {
    flags = await get("flags");
    draw();
    if (study.visits.length) await findings(checked);
  });
  const refresh = reporting(trouble, async () => {
    study = await get("study");
    draw();
    await drawTheRest();
  });

  document.title = `${study.title} · pictale`;
  const title = h("div", {}, h("p.kicker", {}, "pictale · study"), h("h1", {}, study.title));
  fill(
    root,
    h("header", {}, title, !study.readOnly && h("a.button.primary", { href: "#setup" }, "Record a visit")),
    study.readOnly && notice(`${study.readOnly}.`),
    trouble,
    study.visits.length
      ? [tiles, workPanel(study, refresh, signal), checked, list.element]
      : h("p.empty", {}, "No one has been recorded yet. Begin with “Record a visit”."),
    h("footer", {}, "For research, not diagnosis. No recording leaves this machine."),
  );
  draw();
  await drawTheRest();
}

function summary(visits, flags) {
  const recordings = visits.flatMap((visit) => visit.recordings);
  const count = (test) => recordings.filter(test).length;
  const tiles = {
    Participants: new Set(visits.map((visit) => visit.person)).size,
    Recordings: recordings.length,
    Transcribed: count((each) => each.state !== "none"),
    Flagged: count((each) => flags[each.key]),
    Corrected: count((each) => each.state === "corrected"),
  };
  return Object.entries(tiles).map(([name, value]) =>
    h("div.tile", {}, name, " ", h("b", {}, value.toLocaleString("en"))),
  );
}
