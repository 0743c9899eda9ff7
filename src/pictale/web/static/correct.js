// Opens a recording for correction, and finds the next. Nothing here names the person, a diagnosis or a score.

import { download, get, send } from "./api.js";
import { address, button, fill, h, heading, notice } from "./dom.js";
import { Editor } from "./editor.js";
import { commandOf } from "./keys.js";
import { Player } from "./player.js";
import { changeView, following } from "./queue.js";
import { follow } from "./tasks.js";

const TITLE = "Correct a transcript";

export async function correctScreen(root, { key }, signal) {
  const path = `recordings/${key}`;
  const [progress, left] = [h("div"), h("span.quiet")];
  const rest = async () => following(...(await Promise.all([get("study"), get("flags")])), key);
  async function goOn() {
    const [next] = await rest();
    location.hash = next ? address("correct", { key: next }) : "";
  }
  const skip = button("Skip", goOn);
  changeView({ last: key });
  fill(root, heading(TITLE, left, skip), progress);
  addEventListener("keydown", (event) => skip.isConnected && commandOf(event) === "skip" && goOn(), { signal });
  try {
    const sound = await download(`${path}/audio`);
    let proof = await get(`${path}/transcript`);
    if (!proof) {
      await follow(await send("POST", `${path}/transcript`), progress, signal);
      proof = await get(`${path}/transcript`);
    }
    const player = await Player.of(sound, signal, proof.start);
    signal.throwIfAborted();
    fill(root, heading(proof.picture ? `${TITLE}: picture ${proof.picture}` : TITLE, left));
    new Editor(path, proof, player, goOn).open(root, signal);
  } catch (error) {
    fill(progress, notice(error.message));
    skip.focus();
  }
  rest().then(({ length }) => fill(left, length ? `${length} more after this one` : "This is the last one"), () => {});
}
