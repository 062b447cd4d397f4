// SillyTavern's World Info module, for the parts that its context does not offer.
import { hostModule } from './context.ts';

/** Books are edited by hand and by other tools, so only what we read is named, and little of it is trusted. */
export interface Entry {
  uid: number;
  comment?: unknown;
  content?: unknown;
  key?: unknown;
  displayIndex?: number;
  scenekeeper?: unknown;
}

export interface Book {
  entries: Record<string, Entry | null>;
  scenekeeper?: { chat?: { owner?: unknown; name?: unknown } };
}

export interface WorldInfo {
  world_names?: string[];
  selected_world_info: string[];
  world_info: { charLore?: { extraBooks?: string[] }[] };
  worldInfoCache: Map<string, Book>;
  newWorldInfoEntryTemplate: object;
  loadWorldInfo(name: string): Promise<unknown>;
  updateWorldInfoList(): Promise<void>;
  reloadEditor(name: string): void;
  openWorldInfoEditor(name: string): void;
  sortWorldInfoEntries(entries: Entry[]): Entry[];
}

let loaded: WorldInfo | undefined;

export async function worldInfo(): Promise<WorldInfo> {
  loaded ??= await hostModule<WorldInfo>('scripts/world-info.js');
  return loaded;
}

/** The very object that the host caches and may be about to save. Its own `get` copies the whole book. */
export function cachedBook(name: string): Book | undefined {
  return loaded && Map.prototype.get.call(loaded.worldInfoCache, name);
}

export function entriesOf(book: Book | undefined): Entry[] {
  return Object.values(book?.entries ?? {}).filter((entry): entry is Entry => Number.isInteger(entry?.uid));
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function keysOf(entry: Entry): string[] {
  return Array.isArray(entry.key) ? entry.key.map(String) : [];
}
