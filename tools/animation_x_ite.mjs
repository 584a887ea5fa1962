// X_ITE's values of the fields that ROUTEs drive, on a clock that moves in fixed steps. `compare_animation.py` runs it.
//   PEERS=... node animation_x_ite.mjs PEER_SCRIPTS CORPUS < request.json
// The request is {times, scenes: {file: [[DEF, field], ...]}}. Prints a line {file, frames | error} for each scene.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [scripts, corpus] = process.argv.slice(2);
const { sceneUrl, start } = await import(pathToFileURL(path.resolve(scripts, "x3d_page.mjs")));
const { times, scenes } = JSON.parse(fs.readFileSync(0, "utf8"));
const LIMIT_MS = 30000;

// In the page. The clock all but stands until it is set. Nothing is drawn, since software WebGL is slow.
function takeOverClock() {
  window.seconds = 1e-6;
  Date.now = () => window.seconds * 1000;
  window.requestAnimationFrame = (callback) => setTimeout(() => { window.seconds += 1e-8; callback(0); }, 2);
  window.cancelAnimationFrame = clearTimeout;
  for (const name of ["clear", "drawArrays", "drawArraysInstanced", "blitFramebuffer"])
    WebGL2RenderingContext.prototype[name] = () => {};
}

// In the page.
async function sample({ url, times, fields }) {
  const numbers = (value) => (typeof value === "object" && value ? Array.from(value).flatMap(numbers) : [+value]);
  await B.loadURL(new X3D.MFString(url));
  for (let quiet = 0; quiet < 3; quiet = B.getLoadingObjects().size ? 0 : quiet + 1) await B.nextFrame();
  const frames = [];
  for (const time of times) {
    window.seconds = time;
    await B.nextFrame();
    await B.nextFrame(); // sensors that follow the viewer report a frame late
    frames.push(fields.map(([name, field]) => numbers(B.currentScene.getNamedNode(name)[field])));
  }
  return frames;
}

const peer = await start(corpus, 320, 240);
let timer;
for (const [file, fields] of Object.entries(scenes)) {
  const page = await peer.open(takeOverClock); // a fresh one, since the clock cannot go back
  try {
    const late = new Promise((_, fail) => { timer = setTimeout(fail, LIMIT_MS, new Error("timed out")); });
    const frames = await Promise.race([page.evaluate(sample, { url: sceneUrl(file), times, fields }), late]);
    console.log(JSON.stringify({ file, frames }));
  } catch (error) {
    console.log(JSON.stringify({ file, error: error.message.slice(0, 200) }));
  }
  await page.context().close();
  clearTimeout(timer);
}
await peer.close();
