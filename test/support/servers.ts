import { execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import * as net from 'node:net';
import { basename, dirname, join } from 'node:path';
import { onCleanUp, scratch } from './scratch.js';
import { environment } from './world.js';

async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const stop = () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  };
  onCleanUp(stop);
  return { port: server.address().port, stop };
}

/** `git daemon` on loopback. It runs once for each connection, so the port is known to be free. */
export async function gitDaemon(repo) {
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    const daemon = spawn('git', ['daemon', '--inetd', '--export-all', `--base-path=${dirname(repo.root)}`], {
      env: environment(scratch()),
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    socket.pipe(daemon.stdin.on('error', () => {}));
    daemon.stdout.pipe(socket);
  });
  const { port, stop } = await listen(server);
  return { url: `git://127.0.0.1:${port}/${basename(repo.root)}`, stop };
}

/** A self-signed certificate for 127.0.0.1 and for skills.test, a name that exists only behind the test proxy. */
export function certificate() {
  const folder = scratch();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folder, name));
  const names = 'subjectAltName=IP:127.0.0.1,DNS:skills.test';
  const request = [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-days',
    '2',
    '-subj',
    '/CN=test',
    '-addext',
    names,
  ];
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return { key: readFileSync(key), cert: readFileSync(cert), env: { NODE_EXTRA_CA_CERTS: cert, GIT_SSL_CAINFO: cert } };
}

export async function serve(handler, tls = undefined) {
  const requests = [];
  const record = (request, response) => {
    requests.push({ url: request.url, method: request.method, headers: request.headers });
    handler(request, response);
  };
  const { port, stop } = await listen(tls ? https.createServer(tls, record) : http.createServer(record));
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, host: `127.0.0.1:${port}`, port, requests, stop };
}

/** A request handler that serves a repository as /acme/skills through `git http-backend`. */
export function gitBackend(repo, { password = undefined, filter = true } = {}) {
  const home = scratch();
  return (request, response) => {
    const given = Buffer.from(request.headers.authorization?.split(' ')[1] ?? '', 'base64').toString();
    if (password && !given.endsWith(`:${password}`))
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    const url = new URL(request.url, 'http://localhost');
    const env = {
      ...environment(home),
      GIT_PROJECT_ROOT: repo.root,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_CONFIG_PARAMETERS: `'uploadpack.allowfilter=${filter}'`,
      GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
      PATH_INFO: url.pathname.replace(/^\/acme\/skills(\.git)?/, '/.git'),
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'] ?? '',
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    const chunks = [];
    request.pipe(backend.stdin.on('error', () => {}));
    backend.stdout
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', () => {
        const output = Buffer.concat(chunks);
        const split = output.indexOf('\r\n\r\n');
        const headers = Object.fromEntries(
          output
            .toString('latin1', 0, split)
            .split('\r\n')
            .map((line) => line.split(': ')),
        );
        response.writeHead(Number.parseInt(headers.Status ?? '200', 10), headers).end(output.subarray(split + 4));
      });
  };
}

/** A request handler that serves each of several repositories as /<its key>/skills. More may be added later. */
export function gitBackends(repos) {
  const backends = new Map();
  return (request, response) => {
    const name = request.url.split('/')[1];
    if (!backends.has(name)) backends.set(name, gitBackend(repos[name]));
    request.url = request.url.replace(name, 'acme');
    backends.get(name)(request, response);
  };
}

/** A proxy that tunnels every CONNECT to one loopback port. */
export async function proxyTo(port) {
  const tunnels = [];
  const server = http.createServer().on('connect', (request, client) => {
    tunnels.push(request.url);
    const upstream = net.connect(port, '127.0.0.1', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(upstream).pipe(client);
    });
    upstream.on('error', () => client.destroy());
  });
  return { url: `http://127.0.0.1:${(await listen(server)).port}`, tunnels };
}

/** A loopback port that nothing listens on. */
export async function closedPort() {
  const { port, stop } = await listen(net.createServer());
  stop();
  return port;
}
