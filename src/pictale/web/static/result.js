// A participant's page, as `predict` writes it.

import { send, url } from "./api.js";
import { fill, h, heading } from "./dom.js";
import { follow } from "./tasks.js";

export async function resultScreen(root, { person, visit }, signal) {
  const progress = h("div");
  const header = heading("Result");
  root.className = "result";
  fill(root, header, progress);
  const task = await send("POST", "results", { person, visit });
  await follow(task, progress, signal);
  const src = url(`results/${task}`);
  header.lastChild.append(h("a.button", { href: src, target: "_blank" }, "Open it alone, to print"));
  root.append(h("iframe", { src, title: `The result of ${person}` }));
}
