// The microphone's own samples, at its own rate.

// Each of these would change the measures of the voice.
const UNTOUCHED = { autoGainControl: false, echoCancellation: false, noiseSuppression: false, voiceIsolation: false };
const REASONS = {
  NotAllowedError: "The browser may not use the microphone. Allow it beside the address.",
  NotFoundError: "No microphone was found. Plug one in.",
  OverconstrainedError: "The microphone that was chosen is gone. Plug it in again, or choose another.",
};

/** Calls `onBlock` with each block of samples and their rate, until `signal` ends it. */
export async function openMicrophone(device, onBlock, signal) {
  const audio = { ...UNTOUCHED, ...(device && { deviceId: { exact: device } }) };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    throw new Error(REASONS[error.name] ?? `The microphone cannot be used: ${error.message}`);
  });
  const [track] = stream.getAudioTracks();
  const context = new AudioContext({ sampleRate: track.getSettings().sampleRate, latencyHint: "playback" });
  await context.audioWorklet.addModule("capture.js");
  const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
  const capture = new AudioWorkletNode(context, "capture", mono);
  capture.port.onmessage = ({ data }) => onBlock(data, context.sampleRate);
  context.createMediaStreamSource(stream).connect(capture);
  const close = () => {
    track.stop();
    if (context.state !== "closed") context.close();
  };
  if (signal.aborted) close();
  else signal.addEventListener("abort", close);
  return {
    name: track.label.replace(/^(Default|Communications) - /, ""),
    isLive: () => track.readyState === "live",
    resume: () => context.resume(),
    close,
  };
}

export async function microphoneOptions() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  const named = devices.filter((each) => each.kind === "audioinput" && each.label);
  return [new Option("The usual one", ""), ...named.map((each) => new Option(each.label, each.deviceId))];
}
