// Usage: measure.mjs FILE...
// Prints the size of each page, and the processor time that it takes to open and to show a step.

import { statSync } from "node:fs";
import { basename } from "node:path";
import { launch, open } from "./browser.mjs";

const STEPS = 300;

/**
 * Runs in the page. It jumps to places all along the run, steps on from each, and lets each be painted.
 * @param {number} steps
 */
async function takeSteps(steps) {
  const slider = /** @type {HTMLInputElement} */ (document.getElementById("slider"));
  for (let step = 0; step < steps; step++) {
    if (step % 10) {
      document.getElementById("forward")?.click();
    } else {
      slider.valueAsNumber = (Number(slider.max) * step) / steps;
      slider.dispatchEvent(new Event("input"));
    }
    await new Promise(requestAnimationFrame);
  }
}

const browser = await launch();
for (const file of process.argv.slice(2)) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const tools = await page.context().newCDPSession(page);
  const milliseconds = async () => {
    const { metrics } = await tools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN);
  };
  await tools.send("Performance.enable");
  await open(page, file);
  const opening = await milliseconds();
  await page.evaluate(takeSteps, STEPS);
  const step = ((await milliseconds()) - opening) / STEPS;
  const size = Math.round(statSync(file).size / 1000);
  console.log(`${basename(file)}: ${size} kB, ${opening.toFixed(0)} ms to open, ${step.toFixed(1)} ms a step`);
  await page.close();
}
await browser.close();
