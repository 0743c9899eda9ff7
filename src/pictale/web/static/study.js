// The study at a glance. The list comes first, what takes longer follows, and all of it keeps up to date.

import { get } from "./api.js";
import { fill, h, notice, pause, reporting } from "./dom.js";
import { findings } from "./findings.js";
import { flush } from "./outbox.js";
import { FILTERS } from "./queue.js";
import { visitList } from "./visits.js";
import { workPanel } from "./work.js";

const MILLISECONDS_BETWEEN_LOOKS = 1000;

export async function studyScreen(root, _, signal) {
  let [study, flags, seen] = [await get("study"), {}, {}];
  const [tiles, checked, trouble] = [h("div.tiles"), h("div"), notice()];
  const list = visitList(() => look());
  const work = workPanel(() => look(), signal);
  const empty = h("p.empty", {}, "No one has been recorded yet. Begin with “Record a visit”.");
  const whole = h("div", {}, tiles, work.element, checked, list.element);

  function draw() {
    [empty.hidden, whole.hidden] = [study.visits.length > 0, !study.visits.length];
    fill(tiles, summary(study.visits, flags));
    list.show(study, flags);
    work.show(study);
  }

  async function look() {
    try {
      await flush().catch((error) => {
        throw new Error(`This browser holds sound that the study does not have yet. ${error.message}`);
      });
      const now = await get("pulse");
      if (now.rows !== seen.rows || now.files !== seen.files) {
        [study, flags] = await Promise.all([get("study"), get("flags")]);
        draw();
        if (now.rows !== seen.rows && study.visits.length) reporting(checked, () => findings(checked))();
      }
      seen = now;
      work.watch(now.tasks);
      fill(trouble);
    } catch (error) {
      if (trouble.textContent !== error.message) fill(trouble, error.message);
    }
  }

  document.title = `${study.title} · pictale`;
  const title = h("div", {}, h("p.kicker", {}, "pictale · study"), h("h1", {}, study.title));
  fill(
    root,
    h("header", {}, title, !study.readOnly && h("a.button.primary", { href: "#setup" }, "Record a visit")),
    study.readOnly && notice(`${study.readOnly}.`),
    trouble,
    empty,
    whole,
    h("footer", {}, "For research, not diagnosis. No recording leaves this machine."),
  );
  draw();
  await look();
  if (!signal.aborted) list.returnToPlace();
  for (await pause(MILLISECONDS_BETWEEN_LOOKS); !signal.aborted; await pause(MILLISECONDS_BETWEEN_LOOKS)) await look();
}

function summary(visits, flags) {
  const recordings = visits.flatMap((visit) => visit.recordings);
  const count = (filter) => recordings.filter((each) => FILTERS[filter](each, flags)).length;
  const tiles = {
    Participants: new Set(visits.map((visit) => visit.person)).size,
    Recordings: recordings.length,
    Transcribed: recordings.length - count("Not transcribed"),
    Corrected: count("Corrected"),
    "To correct": count("Not corrected"),
    Flagged: count("Flagged, not corrected"),
  };
  return Object.entries(tiles).map(([name, value]) =>
    h("div.tile", {}, name, " ", h("b", {}, value.toLocaleString("en"))),
  );
}
