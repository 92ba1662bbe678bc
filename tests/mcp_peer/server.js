// An MCP server made with the official SDK: node server.js stdio|events|json
// Over HTTP it prints its address, and then a line for each session that is ended.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import {
  CallToolRequestSchema,
  EmptyResultSchema,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";

const mode = process.argv[2];
const sessions = new Map();
const said = (text) => ({ content: [{ type: "text", text }] });
let count = 0;

const tools = {
  add: ({ a, b }) => ({ ...said(String(a + b)), structuredContent: { sum: a + b } }),
  count: () => said(String(++count)),
  "env.get": ({ name }) => said(process.env[name] ?? "unset"),
  refuse: () => ({ ...said("no can do"), isError: true }),
  ping: async (_, extra) => {
    await extra.sendRequest({ method: "ping" }, EmptyResultSchema);
    return said("answered");
  },
  hang: ({ file }, extra) =>
    new Promise(() => extra.signal.addEventListener("abort", () => writeFileSync(file, "x"))),
  crash: () => {
    console.error("out of luck");
    process.exit(3);
  },
  forget: () => {
    sessions.clear();
    return said("forgotten");
  },
};

function makeServer() {
  const server = new Server({ name: "peer", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const names = Object.keys(tools);
    const start = Number(params?.cursor ?? 0);
    return {
      tools: names
        .slice(start, start + 3)
        .map((name) => ({ name, description: `About ${name}.`, inputSchema: { type: "object" } })),
      nextCursor: start + 3 < names.length ? String(start + 3) : undefined,
    };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
    if (!tools[params.name]) throw new Error(`no tool ${params.name}`);
    return tools[params.name](params.arguments, extra);
  });
  return server;
}

async function serve(request, response) {
  const id = request.headers["mcp-session-id"];
  if (request.headers.authorization !== "Bearer open-sesame") return response.writeHead(401).end();
  if (id && !sessions.has(id)) return response.writeHead(404).end();
  let transport = sessions.get(id);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse: mode === "json",
      onsessioninitialized: (newId) => sessions.set(newId, transport),
      onsessionclosed: () => console.log("ended"),
    });
    await makeServer().connect(transport);
  }
  await transport.handleRequest(request, response);
}

if (mode === "stdio") {
  console.log("A banner that is not JSON.");
  await makeServer().connect(new StdioServerTransport());
} else {
  const http = createServer(serve);
  http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
}
