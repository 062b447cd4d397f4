// Keeps a divider after every drawn message that ends a scene.
//
// Dividers are siblings of the messages: the host picks its own children of #chat by class, and whatever it removes
// or moves is put right in the next frame. They belong to message objects, because numbers shift.

import { render } from 'preact';
import { subscribe, view } from '../../core';
import type { ChatMessage } from '../../host/context';
import { createRoot } from '../dom';
import { readStatus } from '../link';
import { Divider } from './divider';
import { chat, chatElement, drawnMessages, holdPlace, indexOfElement } from './messages';

const CLASS = 'scenekeeper_divider';
/** The layout and the host's own observers come on top of this. */
const SLICE_MS = 6;

const dividers = new Map<ChatMessage, { root: HTMLElement; drawn: string }>();
let newcomers: Element[] = [];
let needsFullPass = true;
let pass: Generator<void> | undefined;
let isScheduled = false;
let chatKey = '';
let seenVersion = '';
let restorePlace: (() => void) | undefined;

function aboutToChange(): void {
  restorePlace ??= holdPlace();
}

function remove(message: ChatMessage): void {
  const root = dividers.get(message)?.root;
  if (!root) return;
  if (root.isConnected) aboutToChange();
  dividers.delete(message);
  render(null, root);
  root.remove();
}

/** Returns the message that the element shows. */
function update(element: Element): ChatMessage | undefined {
  const index = indexOfElement(element);
  const message = chat[index];
  if (!message || !element.isConnected) return undefined;
  const scene = view((views) => views.divider(index));
  if (!scene) return void remove(message);

  const divider = dividers.get(message) ?? { root: createRoot(CLASS), drawn: '' };
  dividers.set(message, divider);
  const drawn = JSON.stringify(scene);
  if (drawn !== divider.drawn) {
    aboutToChange();
    divider.drawn = drawn;
    Object.assign(divider.root.dataset, { state: scene.state, end: index });
    render(<Divider scene={scene} message={message} chatKey={chatKey} />, divider.root);
  }
  if (element.nextElementSibling !== divider.root) {
    aboutToChange();
    element.after(divider.root);
  }
  return message;
}

/** From the bottom, where the reader usually is. */
function* visit(elements: Element[], isFull: boolean): Generator<void> {
  const unseen = new Set(isFull ? dividers.keys() : []);
  for (const element of elements.reverse()) {
    const message = update(element);
    if (message) unseen.delete(message);
    yield;
  }
  for (const message of unseen) yield remove(message);
}

function nextPass(): Generator<void> | undefined {
  const [elements, isFull] = [needsFullPass ? drawnMessages() : newcomers, needsFullPass];
  [newcomers, needsFullPass] = [[], false];
  return isFull || elements.length > 0 ? visit(elements, isFull) : undefined;
}

function work(): void {
  isScheduled = false;
  const status = readStatus();
  const version = `${status?.chat_key} ${status?.chat} ${status?.scenes_version}`;
  needsFullPass ||= version !== seenVersion;
  [seenVersion, chatKey] = [version, status?.chat_key ?? ''];

  const deadline = performance.now() + SLICE_MS;
  pass ??= nextPass();
  while (pass) {
    if (pass.next().done) pass = nextPass();
    else if (performance.now() > deadline) break;
  }
  restorePlace?.();
  restorePlace = undefined;
  if (pass) schedule();
}

function schedule(): void {
  if (!isScheduled) requestAnimationFrame(work);
  isScheduled = true;
}

const isMessage = (node: Node): node is Element => node instanceof Element && node.classList.contains('mes');

function noticeChanges(records: MutationRecord[]): void {
  for (const { addedNodes, removedNodes, nextSibling } of records) {
    const added = [...addedNodes].filter(isMessage);
    const isBeforeDivider = added.length > 0 && nextSibling instanceof Element && nextSibling.classList.contains(CLASS);
    needsFullPass ||= isBeforeDivider || [...removedNodes].some(isMessage);
    newcomers = needsFullPass ? [] : newcomers.concat(added);
  }
  if (needsFullPass || newcomers.length > 0) schedule();
}

export function mountDividers(): void {
  new MutationObserver(noticeChanges).observe(chatElement, { childList: true });
  subscribe(schedule);
  schedule();
}
