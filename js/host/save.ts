// Saving the open chat.
//
// The host's own save waits 100 ms and then writes whatever is in memory under whatever name is current, which wipes a
// chat that is being opened. We post a snapshot instead, and give way to the host whenever it saves or moves on, so
// that our older snapshot can never land on top of its newer one.

import type { SaveResult } from '../generated/types';
import { chatIdentity, context, script } from './context';
import { sleep } from './sleep';

const WATCH_MILLISECONDS = 20;
const SLICE_CHARACTERS = 500_000;

export async function saveChat(): Promise<SaveResult> {
  const identity = JSON.stringify(chatIdentity());
  while (script.isChatSaving) await sleep(WATCH_MILLISECONDS);

  const { chat, chatId, chatMetadata, groupId, characters, characterId, getRequestHeaders } = context();
  const messages = chat.slice();
  const mustYield = (): boolean =>
    script.isChatSaving ||
    script.isGenerating() ||
    context().swipe.state() === 'swiping' ||
    chat.length !== messages.length ||
    chat[0] !== messages[0] ||
    JSON.stringify(chatIdentity()) !== identity;
  if (!chatIdentity() || mustYield()) return 'yielded';

  const character = characters[Number(characterId)];
  const address = groupId
    ? { id: chatId }
    : { ch_name: character?.name, file_name: chatId, avatar_url: character?.avatar };
  const header = { chat_metadata: chatMetadata, user_name: 'unused', character_name: 'unused' };
  const parts: Blob[] = [];
  let slice = JSON.stringify({ ...address, chat: [header] }).slice(0, -']}'.length);

  const upload = new AbortController();
  const watch = setInterval(() => mustYield() && upload.abort(), WATCH_MILLISECONDS);
  try {
    for (const message of messages) {
      slice += `,${JSON.stringify(message)}`;
      if (slice.length < SLICE_CHARACTERS) continue;
      parts.push(new Blob([slice]));
      slice = '';
      await sleep(0);
      if (mustYield()) return 'yielded';
    }
    const response = await fetch(groupId ? '/api/chats/group/save' : '/api/chats/save', {
      method: 'POST',
      headers: getRequestHeaders(),
      body: new Blob([...parts, slice, ']}']),
      signal: upload.signal,
    });
    return response.ok ? 'saved' : 'failed';
  } catch {
    return upload.signal.aborted ? 'yielded' : 'failed';
  } finally {
    clearInterval(watch);
  }
}
