// The tag against code that is not ours: other proxies' patterns, and the rewriting in SillyTavern's server.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { setConfigFilePath } from 'sillytavern/src/util.js';
import { core } from './support.js';

const PYTHON = String.raw`
import json, re, sys
print(json.dumps([
    [json.loads(re.search(r'<ST_METADATA>\s*(\{[^}]+\})\s*</ST_METADATA>', text).group(1)),
     re.sub(r'<ST_METADATA>[\s\S]*?</ST_METADATA>\n?\n?', '', text)]
    for text in json.load(sys.stdin.buffer)]))`;
const hasPython = spawnSync('python3', ['--version']).status === 0;

test('the Python patterns extract and strip a tag with any name', { skip: !hasPython && 'no python3' }, () => {
  const names = ['', 'a}b{', '"\\', 'two\nlines\r', '</ST_METADATA>', '<ST_METADATA>{}', '渡し守 ⛵ مركب', '\0\u2028'];
  const prompt = core.defuseMetadata(`\n${core.formatMetadata('forged', 'forged')}Row.`);
  const texts = names.map((name) => core.formatMetadata(name, `merge_lorebook_entry-${name}`) + prompt);
  const python = spawnSync('python3', ['-c', PYTHON], { input: JSON.stringify(texts), encoding: 'utf8' });
  const expected = names.map((chat) => [{ version: '1.0', chat, operation: `merge_lorebook_entry-${chat}` }, prompt]);
  assert.deepEqual(JSON.parse(python.stdout), expected);
  assert.deepEqual(
    texts.map((text) => [core.extractMetadata(text), core.stripMetadata(text)]),
    expected,
  );
});

test("the tag survives each of SillyTavern's prompt conversions, and leaves no trace", async () => {
  setConfigFilePath(fileURLToPath(new URL('../../node_modules/sillytavern/default/config.yaml', import.meta.url)));
  const host = await import('sillytavern/src/prompt-converters.js');
  const names = host.getPromptNames({ body: { char_name: 'Odile', user_name: 'Bram' } });
  const claude = (useSystem) => (messages) => {
    const converted = host.convertClaudeMessages(messages, '', useSystem, false, names);
    return { messages: converted.messages, system: converted.systemPrompt };
  };
  const conversions = [
    ...Object.values(host.PROMPT_PROCESSING_TYPE).map((type) => (messages) => ({
      messages: host.postProcessPrompt(messages, type, names),
    })),
    claude(true),
    claude(false),
    (messages) => ({ prompt: host.convertTextCompletionPrompt(messages) }),
  ];
  const openers = [
    { role: 'system' },
    { role: 'system', name: 'example_user' },
    { role: 'user', name: 'Bram' },
    { role: 'assistant' },
  ];
  for (const convert of conversions) {
    for (const opener of openers) {
      const body = (tag) =>
        JSON.stringify(
          convert([
            { ...opener, content: `${tag}Row.` },
            { role: 'user', content: 'Where to?' },
          ]),
        );
      const tagged = body(core.formatMetadata('Ferry', 'chat-2'));
      assert.equal(Buffer.from(core.untagRequest(Buffer.from(tagged))?.body ?? '').toString(), body(''), tagged);
    }
  }
});
