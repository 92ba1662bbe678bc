// A peer that speaks only the MCP revision without a handshake.
// Usage: stateless.js stdio | http | client COMMAND...
import { createServer } from "node:http";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const [mode, command, ...args] = process.argv.slice(2);

function build() {
  const server = new McpServer({ name: "stateless", version: "1" });
  server.registerTool("greet", {}, () => ({ content: [{ type: "text", text: "hello" }] }));
  return server;
}

if (mode === "stdio") {
  serveStdio(build, { legacy: "reject" });
} else if (mode === "http") {
  const handler = createMcpHandler(build, { legacy: "reject" });
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const reply = await handler.fetch(
      new Request("http://127.0.0.1/", { method, headers, body: request, duplex: "half" }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  }).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/`));
} else {
  const client = new Client({ name: "stateless", version: "1" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  const [{ name }] = (await client.listTools()).tools;
  console.log((await client.callTool({ name, arguments: { code: "print(6 * 7)" } })).content[0].text);
  await client.close();
}
