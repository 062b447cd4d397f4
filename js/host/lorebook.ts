// Reads the chat's lorebook for the core, and applies and saves the plan that it answers with.
import type { BookChat, BookPlan, BookSnapshot } from '../generated/types.ts';
import { chatIdentity, context, type Fields } from './context.ts';
import { rowInUse, shareEditorsCopy, showInEditor } from './lore-editor.ts';
import { sleep } from './sleep.ts';
import { asText, type Book, cachedBook, entriesOf, keysOf, type WorldInfo, worldInfo } from './world-info.ts';

export { entryContent } from './active-lore.ts';
export { openEntry } from './lore-editor.ts';

type Planner = (snapshot: BookSnapshot) => BookPlan | null | undefined;

export interface SyncResult {
  /** After `bound` the chat's metadata names another book, and the chat needs saving. */
  outcome: 'unchanged' | 'saved' | 'bound';
}

interface Emitter {
  emit(...event: unknown[]): Promise<void>;
}

const LARGE_BODY_CHARACTERS = 500_000;
const REQUEST_TIMEOUT_MS = 30_000;

/** Books that are patched in the host's cache but not on disk. A plan cannot tell, because it sees the cache. */
const unsaved = new Set<string>();
let latest: Promise<unknown> = Promise.resolve();

/** Throws if a book could not be read or saved. If another chat is opened meanwhile, `plan` is not called for it. */
export function syncLorebook(plan: Planner): Promise<SyncResult> {
  const chat = chatIdentity();
  const result = latest.then(() => sync(chat, plan));
  latest = result.catch(() => {});
  return result;
}

async function sync(chat: BookChat | null, planner: Planner): Promise<SyncResult> {
  const host = await worldInfo();
  const isOpen = () => JSON.stringify(chatIdentity()) === JSON.stringify(chat);
  if (!chat || !isOpen()) return { outcome: 'unchanged' };

  const name = findBook(host, chat);
  if (name && !cachedBook(name) && !(await host.loadWorldInfo(name))) throw new Error(`Could not read "${name}".`);
  const ownerExists = !name || (await ownerStillExists(cachedBook(name), chat));
  // Reading a long chat, or applying a reply, has had this turn of the page.
  await sleep(0);
  const isStale = () => !isOpen() || findBook(host, chat) !== name;
  const makePlan = () => planner(takeSnapshot(host, chat, name, ownerExists));
  if (isStale()) return sync(chat, planner);

  let plan = makePlan();
  let hasEditorsCopy = false;
  if (plan?.name === name && rowInUse(plan.name)) {
    hasEditorsCopy = await shareEditorsCopy(plan.name);
    if (isStale()) return sync(chat, planner);
    plan = makePlan();
  }
  // No await may come between making a plan and applying it.
  const book = name ? cachedBook(name) : undefined;
  if (plan && book && plan.name === name) {
    // In place, so that a save of this book that is already waiting carries our change too.
    apply(host, plan, book);
    unsaved.add(name);
    showInEditor(plan, hasEditorsCopy, () => host.reloadEditor(name));
  } else if (plan) {
    await createBook(host, plan, book ? structuredClone(book) : { entries: {} });
  }
  // A new book is bound before anything else can fail, or a retry would make another.
  const hasSaved = (!plan || plan.name === name) && (await saveUnsaved(host));
  if (!plan || !isOpen() || boundBook() === plan.name) return { outcome: plan || hasSaved ? 'saved' : 'unchanged' };

  context().chatMetadata.world_info = plan.name;
  for (const button of document.querySelectorAll('.chat_lorebook_button')) button.classList.add('world_set');
  return { outcome: 'bound' };
}

const boundBook = () => asText(context().chatMetadata.world_info) || null;

function isOwnedBy(book: Book | undefined, chat: BookChat): boolean {
  const owner = book?.scenekeeper?.chat;
  return owner?.owner === chat.owner && owner.name === chat.name;
}

/** The host updates only the open chat when a book is renamed, so a book that names this chat is looked for too. */
function findBook(host: WorldInfo, chat: BookChat): string | null {
  const names = host.world_names ?? [];
  const bound = boundBook();
  if (bound && names.includes(bound)) return bound;
  return names.find((name) => isOwnedBy(cachedBook(name), chat) && !sharedBooks(host).includes(name)) ?? null;
}

function sharedBooks(host: WorldInfo): string[] {
  const { characters, powerUserSettings: user } = context();
  const personas = (user.persona_descriptions ?? {}) as Record<string, Fields | null>;
  return [
    ...host.selected_world_info,
    user.persona_description_lorebook,
    ...Object.values(personas).map((persona) => persona?.lorebook),
    ...characters.map((character) => character.data?.extensions?.world),
    ...(host.world_info.charLore ?? []).flatMap((lore) => lore.extraBooks),
  ]
    .map(asText)
    .filter(Boolean);
}

async function ownerStillExists(book: Book | undefined, chat: BookChat): Promise<boolean> {
  const owner = book?.scenekeeper?.chat;
  if (!owner || isOwnedBy(book, chat)) return true;
  const { characters, groups } = context();
  const group = groups.find(({ id }) => String(id) === owner.owner);
  if (group) return (group.chats ?? []).some((name) => String(name) === owner.name);
  if (!characters.some(({ avatar }) => avatar === owner.owner)) return false;
  const chats: unknown = await (await post('/api/characters/chats', { avatar_url: owner.owner, simple: true })).json();
  // When the server cannot say, copying the book is the safe choice.
  return !Array.isArray(chats) || chats.some((file) => file.file_name === `${owner.name}.jsonl`);
}

function takeSnapshot(host: WorldInfo, chat: BookChat, name: string | null, ownerExists: boolean): BookSnapshot {
  const book = name ? cachedBook(name) : undefined;
  const uids = Object.keys(book?.entries ?? {}).map(Number);
  return {
    chat,
    bound: boundBook(),
    book: name,
    bookNames: host.world_names ?? [],
    sharedBooks: sharedBooks(host),
    mark: book?.scenekeeper ?? null,
    ownerExists,
    entries: entriesOf(book)
      .filter((entry) => entry.scenekeeper)
      .map((entry) => ({
        uid: entry.uid,
        comment: asText(entry.comment),
        content: asText(entry.content),
        key: keysOf(entry),
        mark: entry.scenekeeper,
      })),
    nextUid: uids.reduce((next, uid) => (uid >= next && uid < 2 ** 31 ? Math.floor(uid) + 1 : next), 0),
  };
}

function apply(host: WorldInfo, plan: BookPlan, book: Book): void {
  book.scenekeeper = plan.mark;
  for (const uid of plan.deletions) delete book.entries[uid];
  for (const patch of plan.patches) {
    const entry = book.entries[patch.uid] ?? structuredClone(host.newWorldInfoEntryTemplate);
    book.entries[patch.uid] = Object.assign(entry, patch);
  }
}

async function createBook(host: WorldInfo, plan: BookPlan, book: Book): Promise<void> {
  apply(host, plan, book);
  await save(plan.name, book);
  host.worldInfoCache.set(plan.name, book);
  await host.updateWorldInfoList();
  if (!host.world_names?.includes(plan.name)) throw new Error(`The server does not list "${plan.name}".`);
}

async function saveUnsaved(host: WorldInfo): Promise<boolean> {
  const names = [...unsaved];
  for (const name of names) {
    const book = cachedBook(name);
    if (book && host.world_names?.includes(name)) await save(name, book);
    unsaved.delete(name);
  }
  return names.length > 0;
}

/** The host's `saveWorldInfo` ignores HTTP errors, and cancels the waiting save of any other book. */
async function save(name: string, data: Book): Promise<void> {
  await post('/api/worldinfo/edit', { name, data });
  const { eventSource, eventTypes } = context();
  void (eventSource as unknown as Emitter).emit(eventTypes.WORLDINFO_UPDATED, name, data);
}

async function post(path: string, body: object): Promise<Response> {
  // With thousands of entries, planning, serialising and sending each take as long as the page may be held.
  await sleep(0);
  const text = JSON.stringify(body);
  if (text.length > LARGE_BODY_CHARACTERS) await sleep(0);
  const response = await fetch(path, {
    method: 'POST',
    headers: context().getRequestHeaders(),
    body: text,
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`${path} answered ${response.status} ${response.statusText}.`);
  return response;
}
