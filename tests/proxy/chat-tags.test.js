// The user's own generations, with events in the order in which SillyTavern's `Generate` emits them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { core } from './support.js';

// The real context module loads SillyTavern's page script, so a bundle gets a stand-in.
const standIn = 'export const context = () => fakeHost.context; export const on = (...args) => fakeHost.on(...args);';
const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL('../../js/host/chat-tags.ts', import.meta.url))],
  bundle: true,
  format: 'esm',
  write: false,
  plugins: [
    {
      name: 'host',
      setup: (bundler) =>
        bundler.onResolve({ filter: /context$/ }, () => ({ path: `data:text/javascript,${standIn}`, external: true })),
    },
  ],
});
const { tagUserGenerations } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

function startHost(mainApi, isOn = () => true) {
  const listeners = {};
  const on = (event, listener) => {
    listeners[event] = [...(listeners[event] ?? []).filter((other) => other !== listener), listener];
  };
  const emit = (event, ...args) => {
    for (const listener of listeners[event] ?? []) listener(...args);
    return args[0];
  };
  globalThis.fakeHost = { on, context: { chat: [{}, {}, {}], chatId: 'Ferry', mainApi } };
  tagUserGenerations(() => core, isOn);
  return {
    on,
    emit,
    start: (kind, quiet_prompt, isDryRun = false) =>
      emit('GENERATION_AFTER_COMMANDS', kind, { quiet_prompt }, isDryRun),
    text: (prompt, isDryRun = false) => emit('GENERATE_AFTER_DATA', { prompt }, isDryRun).prompt,
    chat: (type, messages) => emit('CHAT_COMPLETION_SETTINGS_READY', { type, messages }).messages,
  };
}

const tag = (message) => core.formatMetadata('Ferry', `chat-${message}`);

test('each kind of generation names the message that it writes', () => {
  for (const [kind, message] of Object.entries({ normal: 3, regenerate: 3, impersonate: 3, swipe: 2, continue: 2 })) {
    assert.deepEqual(startHost('openai').chat(kind, [{ content: 'Row.' }]), [{ content: `${tag(message)}Row.` }]);
    const host = startHost('textgenerationwebui');
    host.start(kind);
    assert.equal(host.text('Row.'), `${tag(message)}Row.`);
  }
});

test("chat text is defused in a copy of the host's messages", () => {
  const messages = [{ content: [{ type: 'image_url' }, { type: 'text', text: 'Row.' }] }, { content: tag(99) }];
  const before = structuredClone(messages);
  assert.deepEqual(startHost('openai').chat('normal', messages), [
    { content: [{ type: 'image_url' }, { type: 'text', text: `${tag(3)}Row.` }] },
    { content: core.defuseMetadata(tag(99)) },
  ]);
  assert.deepEqual(messages, before);
});

test('quiet requests, and all requests while tags are off, stay as they are', () => {
  const messages = [{ content: tag(99) }];
  assert.equal(startHost('openai').chat('quiet', messages), messages);
  assert.equal(startHost('openai', () => false).chat('normal', messages), messages);
});

test("the tag comes before another extension's text", () => {
  const host = startHost('novel');
  host.on('GENERATE_AFTER_DATA', (payload) => Object.assign(payload, { input: `Note. ${payload.input}` }));
  host.start('normal');
  assert.equal(host.emit('GENERATE_AFTER_DATA', { input: 'Row.' }, false).input, `${tag(3)}Note. Row.`);
});

test('a quiet generation and a dry run overlap with a swipe in every order', () => {
  const quiet = 'Row.\nDescribe the mood of Odile.';
  for (const order of ['UQqu', 'UQuq', 'QUqu', 'QUuq', 'UQu', 'UDdu', 'UuQq', 'QGQqUu', 'UGUuQq', 'UUu']) {
    const host = startHost('kobold');
    const steps = {
      U: () => host.start('swipe'),
      Q: () => host.start('quiet', 'Describe the mood of {{char}}.'),
      D: () => host.start('normal', undefined, true),
      G: () => host.emit('GROUP_WRAPPER_STARTED'),
      u: () => assert.equal(host.text('Row.'), `${tag(2)}Row.`, order),
      q: () => assert.equal(host.text(quiet), quiet, order),
      d: () => assert.equal(host.text('Row.', true), 'Row.', order),
    };
    for (const step of order) steps[step]();
  }
});
