// Runs an agent against a stand-in for its model on loopback, and saves each request in ~/requests.json.
// ~/script.json lists the tool calls to answer with, each as { when, name, input }. A call is made once, in answer to
// the first request with tools that holds the text `when`. Every other request is answered with plain text.
//
// Usage: node model-stand-in.cjs <port> <program> [arguments]

const { spawn } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { join } = require('node:path');
const { text } = require('node:stream/consumers');

const [port, program, ...args] = process.argv.slice(2);
const script = JSON.parse(readFileSync(join(process.env.HOME, 'script.json'), 'utf8'));
const requests = [];

function anthropicEvents(call, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const block = call ? { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} } : { type: 'text', text: '' };
  const delta = call
    ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
    : { type: 'text_delta', text: 'Done.' };
  return [
    { type: 'message_start', message: { id: `msg_${id}`, type: 'message', role: 'assistant', content: [], usage } },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

function responsesEvents(call, id) {
  const item = call
    ? {
        type: 'function_call',
        call_id: `call_${id}`,
        namespace: call.namespace,
        name: call.name,
        arguments: JSON.stringify(call.input),
      }
    : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
  return [
    { type: 'response.created', response: { id: `resp_${id}` } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: `resp_${id}` } },
  ];
}

function chatEvents(call, id) {
  const toolCall = call && {
    index: 0,
    id: `call_${id}`,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(call.input) },
  };
  const delta = call ? { role: 'assistant', tool_calls: [toolCall] } : { role: 'assistant', content: 'Done.' };
  const choices = [{ index: 0, delta, finish_reason: call ? 'tool_calls' : 'stop' }];
  return [{ id: `chat_${id}`, object: 'chat.completion.chunk', choices }];
}

function geminiEvents(call) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: 'Done.' };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
}

const PROTOCOLS = [
  [/\/messages(\?|$)/, anthropicEvents],
  [/\/responses$/, responsesEvents],
  [/\/chat\/completions$/, chatEvents],
  [/:streamGenerateContent/, geminiEvents],
];

async function answer(request, response) {
  const body = await text(request);
  if (body) requests.push(body);
  const [, eventsOf] = PROTOCOLS.find(([path]) => path.test(request.url)) ?? [];
  if (!eventsOf) return response.writeHead(400).end('{"error": {"message": "The stand-in only records this."}}');
  const index = script.findIndex(({ when }) => body.includes(when) && /"tools":\[\{/.test(body));
  const [call] = index === -1 ? [] : script.splice(index, 1);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of eventsOf(call, requests.length))
    response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  return response.end();
}

createServer(answer).listen(Number(port), '127.0.0.1', () => {
  spawn(program, args, { stdio: ['ignore', 'inherit', 'inherit'] }).on('close', () => {
    writeFileSync(join(process.env.HOME, 'requests.json'), JSON.stringify(requests));
    process.exit();
  });
});
