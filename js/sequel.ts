import { run } from './core';
import type { Outcome } from './generated/types';
import { chatIdentity, context, script } from './host/context';
import { t } from './host/words';

/** "Continue in a new chat": the old chat stays as it is, and the new one starts with its memory and lore. */
export async function continueInNewChat(): Promise<Outcome> {
  const wrapped = await run('wrap_up');
  if (wrapped.kind !== 'carry') return wrapped;
  const { chatId, chatMetadata } = context();
  const book = chatMetadata.world_info;
  await script.doNewChat();
  if (context().chatId === chatId) {
    return { kind: 'failed', value: [{ template: t`SillyTavern did not start a new chat.`, values: [] }] };
  }
  // The core sees that this book belongs to the old chat, and gives the new one a copy.
  if (book) context().chatMetadata.world_info = book;
  if (chatIdentity()) return run({ inherit: wrapped.value });
  // With no greeting the chat is empty, and the core takes it up only with its first message.
  context().chatMetadata.scenekeeper = { prologue: wrapped.value };
  await context().saveMetadata();
  return { kind: 'done' };
}
