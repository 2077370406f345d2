// Keeps the encoder's and the run's progress up to date.
import { ask, pause } from "./server.js";

const $ = (id) => document.getElementById(id);

function encoderText({ done, total, problem }) {
  if (problem) return `Records are chosen by their words alone. ${problem}`;
  if (done >= total) return "";
  const share = `${done.toLocaleString()} of ${total.toLocaleString()}`;
  return `The encoder has read ${share} records. Until it is done, they are chosen by their words.`;
}

function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

for (;;) {
  try {
    const { encoder, training } = await ask("/api/activity");
    const { state, step, report } = training;
    say("encoder", encoderText(encoder));
    const texts = { idle: "", running: `Training… ${step}`, failed: `The run failed. ${step}` };
    say("training", texts[state] ?? "Done. The model is in the project's folder, under results/models.");
    $("training").className = state === "failed" ? "note" : "";
    $("run").disabled = state === "running";
    $("report").hidden = !report || state === "running";
  } catch (error) {
    say("training", error.message);
  }
  await pause(1000);
}
