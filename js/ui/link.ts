// How the interface hears from the core and speaks to it.

import { useEffect, useState } from 'preact/hooks';
import { run, subscribe, view } from '../core';
import type { Command, Outcome, Status } from '../generated/types';
import { report } from '../host/words';

const REST_MS = 150;

export const readStatus = (): Status | undefined => view((views) => views.status());

/** Calls the listener soon after the core changes, and a few times a second at most. Returns how to stop. */
export function watchCore(listener: () => void, listen = subscribe): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let notBefore = 0;
  const fire = (): void => {
    timer = undefined;
    notBefore = performance.now() + REST_MS;
    listener();
  };
  const unsubscribe = listen(() => {
    timer ??= setTimeout(fire, notBefore - performance.now());
  });
  return () => {
    unsubscribe();
    clearTimeout(timer);
  };
}

/** Draws the component again whenever `source` calls back. `source` returns how to stop it. */
export function useRedraw(source: (redraw: () => void) => () => void): void {
  const [, setCount] = useState(0);
  useEffect(() => {
    const redraw = (): void => setCount((count) => count + 1);
    // Effects run after the paint, and something may have changed since the render.
    redraw();
    return source(redraw);
  }, []);
}

let commandsEnded = 0;

/** Rises with each of the user's commands, since one can change which messages are scanned and nothing else. */
export const commandCount = (): number => commandsEnded;

const perform = (command: Command): Promise<Outcome> => run(command).finally(() => commandsEnded++);

/** Runs a command and shows what it said. */
export async function act(command: Command): Promise<Outcome> {
  const outcome = await perform(command);
  report(outcome);
  return outcome;
}

/** For a command whose success shows by itself, as a divider or as the toast that ends every scan. */
export async function actQuietly(command: Command): Promise<void> {
  const outcome = await perform(command);
  if (outcome.kind === 'failed') report(outcome);
}

/** For what the user began in one chat and finishes later. Resolves to whether the command was carried out. */
export async function actIn(chatKey: string | undefined, command: Command): Promise<boolean> {
  return readStatus()?.chat_key === chatKey && (await act(command)).kind !== 'failed';
}
