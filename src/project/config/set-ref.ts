import { valueAt } from '../../base/collections.js';
import { addTo, asMap, setValue } from './edit.js';
import { readConfigFile } from './file.js';
import type { Preset, SourceRequest } from './types.js';

/** Gives the config's text with a request at another ref. A ref inside the address moves out to a key of its own. */
export function setRef(text: string, request: SourceRequest, ref: string): string {
  const { path, refPath, addressWithoutRef } = request;
  if (request.ref && !addressWithoutRef) return setValue(text, refPath, ref);
  const expanded = asMap(text, path, 'from');
  if (!addressWithoutRef) return addTo(expanded, path, { ref });
  const added = addressWithoutRef.path === undefined ? { ref } : { ref, path: addressWithoutRef.path };
  return addTo(setValue(expanded, [...path, 'from'], addressWithoutRef.from), path, added);
}

/** Gives the config's text with a preset at another tag. The tag stays where it is written: in the address or in `ref`. */
export function setPresetRef(text: string, { ref: oldRef = '', refPath }: Preset, ref: string): string {
  const path = refPath.slice(0, -1);
  const entry = [readConfigFile(text, '.skillsrc').raw.extends].flat()[Number(path[1] ?? 0)];
  if (valueAt(entry, 'ref')) return setValue(text, refPath, ref);
  const [fromPath, from] = typeof entry === 'string' ? [path, entry] : [[...path, 'from'], entry?.from ?? ''];
  const start = from.lastIndexOf(oldRef);
  return setValue(text, fromPath, from.slice(0, start) + ref + from.slice(start + oldRef.length));
}
