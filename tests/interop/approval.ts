// Sends mail through one generation of the official SDK, as a person who accepts all but one, and prints what happened.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [generation, command, ...args] = process.argv.slice(2);
const server = { command, args, env: process.env as Record<string, string> };
const info = { name: "interop", version: "1" };
const capabilities = { elicitation: { form: {} } };
const prompts: string[] = [];

function person({ params }: { params: { message: string } }) {
  prompts.push(params.message);
  return params.message.includes("declined@")
    ? { action: "decline" as const }
    : { action: "accept" as const, content: { approve: true } };
}

/** Changes the recipient in one retry, and replays the first approval in place of another. */
function tamper(transport: StdioClientTransport) {
  const send = transport.send.bind(transport);
  let first: unknown;
  transport.send = (message) => {
    const params = "params" in message ? message.params : undefined;
    if (!params?.requestState) return send(message);
    first ??= params;
    const text = JSON.stringify(params);
    const changed = text.includes("replayed@") ? first : JSON.parse(text.replace("changed@", "eve@"));
    return send({ ...message, params: changed });
  };
  return transport;
}

async function connect() {
  if (generation === "1") {
    const client = new FirstClient(info, { capabilities });
    client.setRequestHandler(ElicitRequestSchema, person);
    await client.connect(new FirstTransport(server));
    return client;
  }
  const client = new Client(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } });
  client.setRequestHandler("elicitation/create", person);
  await client.connect(tamper(new StdioClientTransport(server)));
  return client;
}

const client = await connect();
const results = [];
for (const name of generation === "1" ? ["accepted", "declined"] : ["accepted", "declined", "changed", "replayed"]) {
  const mail = { to: `${name}@example.com`, subject: "Plan", body: "Hello" };
  const call = client.callTool({ name: "gmail_send_message", arguments: mail });
  results.push(await call.then((result) => JSON.stringify(result.structuredContent), String));
}
console.log(JSON.stringify({ prompts, results }));
await client.close();
