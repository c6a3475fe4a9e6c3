// Drives the server in argv with one generation of the official SDK, and prints what it saw.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [generation, calls, command, ...args] = process.argv.slice(2);
const server = { command, args, env: process.env as Record<string, string> };
const info = { name: "interop", version: "1" };

async function connect() {
  if (generation === "1") {
    const client = new FirstClient(info);
    await client.connect(new FirstTransport(server));
    return client;
  }
  const client = new Client(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  await client.connect(new StdioClientTransport(server));
  return client;
}

const client = await connect();
const { tools } = await client.listTools();
const results = [];
for (const [name, parameters] of JSON.parse(calls)) {
  results.push(await client.callTool({ name, arguments: parameters }));
}
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
await client.close();
