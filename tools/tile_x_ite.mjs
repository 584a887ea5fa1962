// The Tiles that the portable PROTO draws in X_ITE, camera by camera. `tile_proposal.py --x-ite` runs it.
//   PEERS=... node tile_x_ite.mjs PEER_SCRIPTS FOLDER < {scene: [camera, ...]}
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [scripts, folder] = process.argv.slice(2);
const { sceneUrl, start } = await import(pathToFileURL(path.resolve(scripts, "x3d_page.mjs")));

// In the page. Besides the outputs, it looks at the Inlines themselves, and in every frame for a gap in the picture.
async function follow({ url, cameras }) {
  await B.loadURL(new X3D.MFString(url));
  const scene = B.currentScene, viewpoint = scene.createNode("Viewpoint");
  const all = Array.from(scene.namedNodes, (node) => ({ name: node.getNodeName(), node }));
  const named = (type) => all.filter(({ node }) => node.getNodeTypeName() === type);
  const [tiles, inlines] = ["Tile", "Inline"].map(named), root = scene.getNamedNode("Root");
  const drawn = () => tiles.filter(({ node }) => node.contentDrawn).map(({ name }) => name).sort();
  const holdsContent = (inline) => inline.getValue().checkLoadState() === X3D.X3DConstants.COMPLETE_STATE;
  scene.rootNodes.push(viewpoint);
  viewpoint.set_bind = true;
  B.getActiveNavigationInfo()._transitionType = ["TELEPORT"];
  const answers = [];
  for (const { position, direction, up, fovy, size } of cameras) {
    const [back, top] = [direction.map((value) => -value), up].map((vector) => new X3D.SFVec3f(...vector));
    viewpoint.position = new X3D.SFVec3f(...position);
    viewpoint.orientation.setMatrix(new X3D.SFMatrix3f(...top.cross(back), ...top, ...back));
    root.fieldOfView = fovy;
    root.viewportSize = new X3D.SFVec2f(...size);
    const faults = new Set(), before = drawn();
    let blank = false;
    for (let quiet = 0, last = ""; quiet < 8; quiet++) {
      await B.nextFrame();
      const now = drawn();
      if (B.getLoadingObjects().size || String(now) !== last) quiet = 0;
      last = String(now);
      blank ||= !now.length;
      for (const { name, node } of inlines)
        if (now.includes(name.replace("File", "")) && !holdsContent(node)) faults.add(`${name} is drawn unloaded`);
    }
    if (blank && before.length && drawn().length) faults.add("a frame was blank");
    for (const { name, node } of inlines)
      if (holdsContent(node) && !scene.getNamedNode(name.replace("File", "")).showContent) faults.add(`${name} stays`);
    const loaded = inlines.filter(({ node }) => holdsContent(node)).map(({ name }) => name);
    answers.push({ drawn: drawn(), loaded, faults: [...faults] });
  }
  return answers;
}

const peer = await start(folder, 64, 64), answers = {};
try {
  const page = await peer.open();
  page.on("console", (message) => message.type() === "error" && console.error(message.text().slice(0, 300)));
  for (const [file, cameras] of Object.entries(JSON.parse(fs.readFileSync(0, "utf8"))))
    answers[file] = await page.evaluate(follow, { url: sceneUrl(file), cameras });
  console.log(JSON.stringify(answers));
} finally {
  await peer.close();
}
