// Drives `quell mcp` with the official client: one JSON request a line in, one reply a line out.
const readline = require('node:readline');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');

async function answer(client, { name, args, cancelAt }) {
  if (!name) return client.listTools();
  const progress = [];
  const abort = new AbortController();
  const onprogress = (step) => {
    progress.push(step);
    if (step.message === cancelAt) abort.abort();
  };
  const options = { onprogress, signal: abort.signal, timeout: 300_000 };
  try {
    return { ...(await client.callTool({ name, arguments: args }, undefined, options)), progress };
  } catch (error) {
    return { thrown: error.message };
  }
}

async function main() {
  const client = new Client({ name: 'tests', version: '1' });
  const args = ['mcp', ...process.argv.slice(2)];
  await client.connect(new StdioClientTransport({ command: 'quell', args, env: process.env }));
  for await (const line of readline.createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await answer(client, JSON.parse(line))));
  }
  await client.close();
}

main();
