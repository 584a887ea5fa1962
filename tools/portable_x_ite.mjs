// The files that X_ITE fetches for each scene, and its picture as SCENE.png. `check_conversions.py` runs it.
//   PEERS=... node portable_x_ite.mjs PEER_SCRIPTS FOLDER SCENE...
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [scripts, folder, ...scenes] = process.argv.slice(2);
const { sceneUrl, start } = await import(pathToFileURL(path.resolve(scripts, "x3d_page.mjs")));

// In the page. A level takes a few frames to ask for its file, so quiet must last.
async function picture(url) {
  await B.loadURL(new X3D.MFString(url));
  for (let quiet = 0; quiet < 12; quiet = B.getLoadingObjects().size ? 0 : quiet + 1) await B.nextFrame();
  return B.element.shadowRoot.querySelector("canvas").toDataURL("image/png").split(",")[1];
}

const peer = await start(folder, 320, 240);
for (const scene of scenes) {
  const page = await peer.open();
  const fetched = new Set(), warnings = new Set();
  page.on("request", (request) => request.url().endsWith(".glb") && fetched.add(request.url()));
  page.on("console", (message) => ["warning", "error"].includes(message.type()) && warnings.add(message.text()));
  fs.writeFileSync(path.join(folder, scene + ".png"), await page.evaluate(picture, sceneUrl(scene)), "base64");
  console.log(JSON.stringify({ scene, fetched: fetched.size, warnings: [...warnings].slice(0, 5) }));
  await page.context().close();
}
await peer.close();
