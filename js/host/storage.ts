// Our settings in the host's, and the journal of unsaved changes in the browser's storage.

import { DATA_KEY } from './chat';
import { context, type Fields } from './context';

const JOURNAL = 'scenekeeper-journal/';
/** The host keeps this one object, and a context is too costly to build at every event. */
const { extensionSettings } = context();
const seen = { text: '', revision: 0 };

export const storage = {
  /** Scripts may change the settings object directly, so it is compared and not trusted. */
  settingsRevision(): number {
    const text = JSON.stringify(extensionSettings[DATA_KEY] ?? {});
    if (text !== seen.text) Object.assign(seen, { text, revision: seen.revision + 1 });
    return seen.revision;
  },

  storedSettings: (extension: string): unknown => extensionSettings[extension],

  storeSettings(settings: Fields): void {
    extensionSettings[DATA_KEY] = settings;
    context().saveSettingsDebounced();
  },

  readJournal: (key: string): string => localStorage.getItem(JOURNAL + key) ?? '',
  clearJournal: (key: string): void => localStorage.removeItem(JOURNAL + key),

  appendJournal(key: string, lines: string): number | undefined {
    const text = storage.readJournal(key) + lines;
    try {
      localStorage.setItem(JOURNAL + key, text);
      return text.length;
    } catch {
      return undefined;
    }
  },
};

/** The journals of chats with this name, or all of them. */
export function deleteJournals(chatName?: string): void {
  const ending = chatName === undefined ? '' : `/${chatName}`;
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(JOURNAL) && key.endsWith(ending)) localStorage.removeItem(key);
  }
}
