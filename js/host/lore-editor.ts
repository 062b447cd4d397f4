// SillyTavern's World Info editor, which keeps a copy of its book and saves all of it on each keystroke.

import type { BookPlan } from '../generated/types.ts';
import { sleep } from './sleep.ts';
import { cachedBook, entriesOf, worldInfo } from './world-info.ts';

declare const $: (selector: string) => { pagination(command: string, page?: number): number };

const LIST = '#world_popup_entries_list';
/** A little longer than the delay of the one save timer that all books share. */
const SAVE_DELAY_MS = 1100;
const RENDER_POLL_MS = 50;
const RENDER_POLLS = 100;

const row = (uid: number) => document.querySelector<HTMLElement>(`${LIST} .world_entry[uid="${uid}"]`);

function isShowing(name: string): boolean {
  const option = document.querySelector<HTMLSelectElement>('#world_editor_select')?.selectedOptions[0];
  return !!option?.value && option.text === name;
}

/** The row of this book that the user has the cursor in, directly or through the full-screen text box. */
export function rowInUse(name: string): Element | null {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || !isShowing(name)) return null;
  const field = focused.dataset.for ? document.getElementById(focused.dataset.for) : focused;
  return field?.closest(`${LIST} .world_entry`) ?? null;
}

/**
 * Redrawing the editor would take the cursor away, so while it is in use we patch the editor's own copy instead. This
 * has the editor commit its fields, which puts that copy in the host's cache. Returns whether it did.
 */
export async function shareEditorsCopy(name: string): Promise<boolean> {
  // The commit restarts the shared timer, which would drop a save that is waiting for another book.
  await sleep(SAVE_DELAY_MS);
  const title = rowInUse(name)?.querySelector('textarea[name="comment"]');
  if (!title) return false;
  if (document.activeElement?.matches('textarea')) document.activeElement.dispatchEvent(new Event('change'));
  title.dispatchEvent(new Event('input'));
  await sleep(0);
  return true;
}

/** Brings the editor up to date with a plan that was just applied to the cached book. */
export function showInEditor(plan: BookPlan, hasEditorsCopy: boolean, reload: () => void): void {
  if (!hasEditorsCopy) {
    // With no book on show, the host's reload would take that for the first book and draw it.
    if (isShowing(plan.name)) reload();
    return;
  }
  for (const uid of plan.deletions) row(uid)?.remove();
  for (const { uid, comment, content, key } of plan.patches) {
    for (const [name, text] of Object.entries({ comment, content, key: key?.join(', ') })) {
      const field = row(uid)?.querySelector<HTMLTextAreaElement>(`textarea[name="${name}"]`);
      if (!field || text === undefined) continue;
      const fullScreen = field.id && document.querySelector<HTMLTextAreaElement>(`textarea[data-for="${field.id}"]`);
      for (const box of fullScreen ? [field, fullScreen] : [field]) replaceText(box, text);
    }
  }
  // New entries get their rows once the user has moved on.
  const reloadWhenLeft = ({ target }: Event) => {
    if (target instanceof Element && target.closest('#WorldInfo, dialog, .select2-container')) return;
    document.removeEventListener('focusin', reloadWhenLeft);
    reload();
  };
  document.addEventListener('focusin', reloadWhenLeft);
}

/** Keeps the cursor at its place in its line, wherever that line has gone. */
function replaceText(box: HTMLTextAreaElement, text: string): void {
  const { value, selectionStart: cursor, scrollTop } = box;
  const lineStart = value.slice(0, cursor).lastIndexOf('\n') + 1;
  const [line = ''] = value.slice(lineStart).split('\n', 1);
  const found = `\n${text}\n`.indexOf(`\n${line}\n`);
  const place = found < 0 ? text.length : found + cursor - lineStart;
  box.value = text;
  box.setSelectionRange(place, place);
  box.scrollTop = scrollTop;
}

async function rendered<T>(find: () => T | null): Promise<T | null> {
  for (let poll = 0; poll < RENDER_POLLS; poll += 1) {
    await sleep(RENDER_POLL_MS);
    const found = find();
    if (found) return found;
  }
  return null;
}

/** Opens the editor at an entry. Returns false if the book or the entry is gone. */
export async function openEntry(world: string, uid: number): Promise<boolean> {
  const host = await worldInfo();
  if (!host.world_names?.includes(world)) return false;
  await host.loadWorldInfo(world);
  const entries = entriesOf(cachedBook(world)).map((entry) => ({ displayIndex: entry.uid, ...entry }));
  if (!entries.some((entry) => entry.uid === uid)) return false;

  host.openWorldInfoEditor(world);
  if (!(await rendered(() => document.querySelector(`${LIST} .world_entry`)))) return false;
  if (!row(uid)) {
    const perPage = document.querySelectorAll(`${LIST} .world_entry`).length;
    const position = host.sortWorldInfoEntries(entries).findIndex((entry) => entry.uid === uid);
    $('#world_info_pagination').pagination('go', Math.floor(position / perPage) + 1);
  }
  const found = await rendered(() => row(uid));
  found?.querySelector<HTMLElement>('.inline-drawer-toggle')?.click();
  found?.scrollIntoView({ block: 'start' });
  return !!found;
}
