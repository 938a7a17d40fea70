import type { Probe } from '../probe.js';

/** Holds at most one probe for each query about each path. */
export class ProbeSet {
  /** The outer key is the query, with its filter if it has one. The inner key is the path. */
  private readonly byQuery = new Map<string, Map<string, Probe>>();

  get(request: Probe): Probe | undefined {
    return this.ofQuery(request).get(request.path);
  }

  set(probe: Probe): void {
    this.ofQuery(probe).set(probe.path, probe);
  }

  delete(probe: Probe): void {
    this.ofQuery(probe).delete(probe.path);
  }

  all(): Probe[] {
    return ([] as Probe[]).concat(...Array.from(this.byQuery.values(), (byPath) => [...byPath.values()]));
  }

  private ofQuery({ query, filter }: Probe): Map<string, Probe> {
    const key = filter ? `${query} ${JSON.stringify(filter)}` : query;
    let byPath = this.byQuery.get(key);
    if (!byPath) {
      byPath = new Map();
      this.byQuery.set(key, byPath);
    }
    return byPath;
  }
}
