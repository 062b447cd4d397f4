// Our part in the user's own prompt: the running recap, and the old scenes that it stands in for.

import type { Injection } from '../generated/types';
import { DATA_KEY, extraOf } from './chat';
import { type ChatMessage, context, type Fields } from './context';
import { t } from './words';

let injected = '';

export function inject({ text, position, depth, role }: Injection): void {
  injected = text;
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

/** The host hands over shallow copies, whose `extra` is all that ties them to the chat, so each must have one. */
export function extrasOf(ranges: [number, number][]): Set<Fields> {
  const { chat } = context();
  return new Set(ranges.flatMap(([start, end]) => chat.slice(start, end + 1).map(extraOf)));
}

/** Marked copies stay out of the prompt, but still count for the host's lorebook scans and timers. */
export function omit(copies: ChatMessage[], extras: Set<Fields>): void {
  if (extras.size === 0) return;
  const { ignore } = context().symbols;
  copies.forEach((copy, position) => {
    if (copy.extra && extras.has(copy.extra)) copies[position] = { ...copy, extra: { ...copy.extra, [ignore]: true } };
  });
}
