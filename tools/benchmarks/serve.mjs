// Serves a folder on the loopback address, and prints its URL.
import { readFile } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const server = createServer(({ url }, reply) => {
  const file = join(process.argv[2], new URL(url, "http://localhost").pathname);
  readFile(file, (error, body) => reply.writeHead(error ? 404 : 200, { "Content-Length": body?.length ?? 0 }).end(body));
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
