// The messages that the host has drawn.

import { type ChatMessage, context } from '../../host/context';

export const chatElement = document.getElementById('chat') as HTMLElement;

/** The host refills this one array for every chat, and makes new messages each time. */
export const { chat } = context();

/** The host's own test of whether to keep following a reply. */
const BOTTOM_SLACK = 5;

export const indexOfElement = (element: Element): number => Number(element.getAttribute('mesid'));

export const drawnMessages = (): HTMLElement[] => [...chatElement.querySelectorAll<HTMLElement>(':scope > .mes')];

/** Where a message is now; undefined once it is deleted or its chat is closed. */
export function indexOf(message: ChatMessage): number | undefined {
  const index = chat.lastIndexOf(message);
  return index < 0 ? undefined : index;
}

/** The first message that reaches below an edge of the chat's window. */
export function messageAt(edge: 'top' | 'bottom'): HTMLElement | undefined {
  const messages = drawnMessages();
  const line = chatElement.getBoundingClientRect()[edge];
  let [low, high] = [0, messages.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((messages[middle]?.getBoundingClientRect().bottom ?? 0) > line + 1) high = middle;
    else low = middle + 1;
  }
  return messages[low];
}

/** Notes what the reader is looking at, and returns how to bring it back after heights have changed. */
export function holdPlace(): () => void {
  const { scrollHeight, clientHeight, scrollTop } = chatElement;
  if (scrollHeight - clientHeight - scrollTop < BOTTOM_SLACK) {
    return () => chatElement.scrollTo({ top: chatElement.scrollHeight });
  }
  const anchor = messageAt('top');
  const top = (): number => anchor?.getBoundingClientRect().top ?? 0;
  const before = top();
  return () => {
    // Zero where the browser anchors the scroll position itself, and then a flick in progress is left alone.
    const shift = Math.round(top() - before);
    if (shift) chatElement.scrollTop += shift;
  };
}
