import { gitBackend, serve } from './servers.js';
import { Repo } from './world.js';

function repository(...initFlags) {
  const repo = new Repo();
  repo.git('init', '-q', '-b', 'main', ...initFlags);
  return repo;
}

async function served(repo, handler) {
  return { repo, url: `${(await serve(handler)).url}/acme/skills` };
}

function servedAsFiles(repo) {
  return served(repo, (request, response) => {
    const path = new URL(request.url, 'http://localhost').pathname.replace('/acme/skills', '.git');
    if (path.endsWith('info/refs')) repo.git('update-server-info');
    if (repo.has(path)) response.end(repo.bytes(path));
    else response.writeHead(404).end();
  });
}

/** Servers that differ from the usual one. Each function gives an empty repository, and the URL that serves it. */
export const UNUSUAL_SERVERS = {
  'a SHA-256 repository': () => {
    const repo = repository('--object-format=sha256');
    return served(repo, gitBackend(repo));
  },
  'a dumb HTTP server': () => servedAsFiles(repository()),
  'a dumb HTTP server with SHA-256': () => servedAsFiles(repository('--object-format=sha256')),
  'a server that refuses unadvertised blobs': () => {
    const repo = repository();
    const backend = gitBackend(repo);
    return served(repo, (request, response) => {
      // The first version of Git's protocol hands out only the objects that a ref names.
      delete request.headers['git-protocol'];
      backend(request, response);
    });
  },
};
