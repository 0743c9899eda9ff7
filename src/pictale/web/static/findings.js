// What `check` finds. It stays folded, since a finding may name someone's diagnosis.

import { get } from "./api.js";
import { counted, fill, h } from "./dom.js";

export async function findings(place) {
  fill(place, h("p.checked", {}, "Checking the study…"));
  const problems = await get("findings");
  const stops = problems.filter((each) => each.stops).length;
  const counts = [
    stops && `${counted(stops, "problem")} in the way of an evaluation`,
    problems.length > stops && counted(problems.length - stops, "warning"),
  ];
  const summary = h("summary", {}, `The check found ${counts.filter(Boolean).join(", and ")}`);
  const lines = problems.map((each) => h("li", {}, h(each.stops ? "b" : "span", {}, each.where), `: ${each.message}`));
  fill(
    place,
    problems.length
      ? h("details.notice", {}, summary, h("ul", { tabindex: 0 }, lines))
      : h("p.checked", {}, "✓ The check found nothing wrong."),
  );
}
