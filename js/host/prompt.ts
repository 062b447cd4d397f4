// Our part in the user's own prompt: the running recap, and the old scenes that it stands in for.

import type { Injection } from '../generated/types';
import { DATA_KEY, extraOf } from './chat';
import { type ChatMessage, context, type Fields } from './context';
import { t } from './words';

let injected = '';

let omitted: Injection['omitted'] = [];

/** The interceptor gets shallow copies, whose `extra` is all that ties them to the chat. */
function omittedExtras(): Fields[] {
  const { chat } = context();
  return omitted.flatMap(([start, end]) => chat.slice(start, end + 1).map(extraOf));
}

export function inject(injection: Injection): void {
  const { text, position, depth, role } = injection;
  [injected, omitted] = [text, injection.omitted];
  // An imported message has no `extra` until this makes one, which must be before the host copies it.
  omittedExtras();
  context().setExtensionPrompt(DATA_KEY, text, position, depth, false, role);
}

export function registerMacro(): void {
  const { macros, registerMacro, powerUserSettings } = context();
  const description = t`The story so far, as Scenekeeper injects it.`;
  // Only the deprecated call reaches the old macro engine.
  if (powerUserSettings.experimental_macro_engine)
    macros.register('running_recap', { handler: () => injected, description });
  else registerMacro('running_recap', () => injected, description);
}

/** Marked copies stay out of the prompt, but still count for the host's lorebook scans and timers. */
export function omit(copies: ChatMessage[]): void {
  // With no core to say so, a change of chat shows only in the host having cleared our text.
  if (omitted.length === 0 || context().extensionPrompts[DATA_KEY]?.value !== injected) return;
  const extras = new Set(omittedExtras());
  const { ignore } = context().symbols;
  copies.forEach((copy, position) => {
    if (copy.extra && extras.has(copy.extra)) copies[position] = { ...copy, extra: { ...copy.extra, [ignore]: true } };
  });
}
