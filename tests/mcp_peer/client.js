// Usage: node client.js CALLS_JSON COMMAND...   The official SDK's client: lists the server's
// tools, makes all the calls at once, and prints what came back.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "weir-tests", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
await client.ping();
const { tools } = await client.listTools();
const results = await Promise.all(JSON.parse(calls).map((call) => client.callTool(call)));
await client.close();
console.log(JSON.stringify({ tools, results }));
