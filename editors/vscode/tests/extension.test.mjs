// The packaged extension in real VS Code. Each test has its own editor, folder and settings.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, before, test } from 'node:test';

import { chromium } from 'playwright-core';

import { installExtension, required, startCodeServer } from './codeServer.mjs';
import { Editor } from './editor.mjs';
import { PATIENCE, repeatUntil, until } from './wait.mjs';

const text = '{"type": "text", "text": "짧게 답해 주세요 🙂"}';
const result = '{"type": "tool_result", "tool_use_id": "toolu_01", "content": "Light rain"}';
const request = (first, second) => `{
  "model": "claude-opus-4-8",
  "max_tokens": 1024,
  "tools": [{"name": "weather", "input_schema": {"type": "object"}}],
  "messages": [
    {"role": "user", "content": "Is it raining in Oslo?"},
    {"role": "assistant", "content": [
      {"type": "tool_use", "id": "toolu_01", "name": "weather", "input": {}}
    ]},
    {"role": "user", "content": [
      ${first},
      ${second}
    ]}
  ]
}
`;
const broken = request(text, result);
const mended = request(result, text);

const scratch = mkdtempSync(path.join(tmpdir(), 'turnlint-'));
const extensions = path.join(scratch, 'extensions');
let browser;

before(async () => {
  installExtension(scratch, extensions);
  browser = await chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
    timeout: PATIENCE,
  });
});

after(async () => {
  await browser?.close();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
});

function write(folder, name, content) {
  mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  writeFileSync(path.join(folder, name), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
}

// Opens the first of the files, and leaves a screenshot of how the test ended.
function editorTest(name, { files, settings = {}, trusted = true }, body) {
  test(name, async () => {
    const home = mkdtempSync(path.join(scratch, 'home-'));
    const folder = path.join(home, 'project');
    for (const [file, content] of Object.entries(files)) write(folder, file, content);
    const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
    page.setDefaultTimeout(PATIENCE);
    const server = await startCodeServer(home, extensions, { settings, trusted });
    try {
      const editor = new Editor(page, folder);
      await editor.open(server.host, Object.keys(files)[0]);
      await body(editor, home);
    } finally {
      const picture = path.join(required('TURNLINT_SCREENSHOTS'), `${name.replace(/\W+/g, '-')}.png`);
      await page.screenshot({ path: picture }).catch((error) => console.warn(`no screenshot: ${error.message}`));
      await server.stop();
      await page.close();
    }
  });
}

function extensionLog(home) {
  const logs = path.join(home, 'data/logs');
  const files = readdirSync(logs, { recursive: true }).filter((file) => file.endsWith('turnlint.log'));
  return files.map((file) => readFileSync(path.join(logs, file), 'utf8')).join('');
}

editorTest('a quick fix mends the file', { files: { 'request.json': broken } }, async (editor) => {
  assert.match(await editor.firstProblem('error'), /turnlint\s*\(text-before-result\)/);
  const fix = editor.find('.action-widget .monaco-list-row.focused', 'Move the results to the front');
  await editor.pressUntilVisible(['Control+.'], fix);
  await editor.press('Enter');
  await editor.waitForSquiggles('error', 0);
  assert.equal(await editor.save('request.json'), mended);
});

editorTest('a request is written from an empty file by completion', { files: { 'request.json': '' } }, async (editor) => {
  // The last stop of a snippet is its end.
  const fill = async (...values) => {
    for (const value of values) {
      await editor.type(value);
      await editor.press('Tab');
    }
  };
  await editor.focus();
  await editor.accept('request');
  await editor.press('Tab', 'Tab');
  await fill('Is it raining?');
  await editor.press('ArrowUp', 'ArrowUp', 'End', 'Enter');
  await editor.type('tools');
  await editor.accept('tools');
  await fill('weather', 'Looks outside.', '');
  await editor.press('ArrowDown', 'End', 'ArrowLeft', 'Enter');
  await editor.type('call');
  await editor.accept('assistant with a call');
  await fill('', '', '');
  await editor.waitForSquiggles('error', 1);
  await editor.press('Enter');
  await editor.accept('user with results');
  await fill('Rain.');
  await editor.waitForSquiggles('error', 0);
  const { messages, tools } = JSON.parse(await editor.save('request.json'));
  const [call] = messages[1].content;
  assert.deepEqual([tools[0].name, call.name, messages[0].content], ['weather', 'weather', 'Is it raining?']);
  assert.deepEqual(messages[2].content, [{ type: 'tool_result', tool_use_id: call.id, content: 'Rain.' }]);
});

editorTest(
  'a mistake in turnlint.toml is marked on its line',
  { files: { 'request.json': mended, 'turnlint.toml': '[rules]\nempty-txet = "off"\n' } },
  async (editor) => {
    await editor.findNotification('empty-txet');
    await editor.pressUntilVisible(['F8'], editor.find('.marker-widget .descriptioncontainer', 'empty-text'));
    await editor.cursorAt(2).waitFor();
  },
);

const record = (uuid, parentUuid) =>
  JSON.stringify({ type: 'user', uuid, parentUuid, sessionId: 's', message: { content: 'Hi.' } });
const glued = `${record('a', null)}${record('b', 'a')}\n`;

editorTest('a repair of a transcript is backed up', { files: { 'session.jsonl': glued } }, async (editor, home) => {
  assert.match(await editor.firstProblem('warning'), /invalid-json/);
  const fix = editor.find('.action-widget .monaco-list-row.focused', 'Give each record a line of its own');
  await editor.pressUntilVisible(['Control+.'], fix);
  await editor.press('Enter');
  const backup = path.join(home, 'project/session.jsonl.1.bak');
  await until('the backup', () => existsSync(backup));
  assert.equal(readFileSync(backup, 'utf8'), glued);
});

editorTest(
  'a short timeout is a warning, until configPath turns the rule off',
  {
    files: {
      '.mcp.json': '{"mcpServers": {"notes": {"command": "notes-mcp", "timeout": 60}}}\n',
      '.vscode/settings.json': '{}',
      'lax.toml': '[rules]\ntimeout-too-short = "off"\n',
    },
  },
  async (editor, home) => {
    assert.match(await editor.firstProblem('warning'), /turnlint\s*\(timeout-too-short\)/);
    // Written again until it is noticed, since the editor's file watcher may still be starting.
    await repeatUntil(
      'the warning to go',
      () => write(editor.folder, '.vscode/settings.json', '{"turnlint.configPath": "lax.toml"}'),
      async () => (await editor.squiggles('warning').count()) === 0,
    );
    assert.equal(extensionLog(home).match(/Starting turnlint/g).length, 1);
  },
);

editorTest('go to definition leads from a result to its call', { files: { 'request.json': broken } }, async (editor) => {
  await editor.firstProblem('error');
  const toResultId = ['Control+Home', ...Array(11).fill('ArrowDown'), 'End', ...Array(30).fill('ArrowLeft')];
  await editor.pressUntilVisible([...toResultId, 'F12'], editor.cursorAt(8, '3[45]'));
});

editorTest(
  'saving applies the safe fixes',
  {
    files: { 'request.json': broken },
    settings: { 'editor.codeActionsOnSave': { 'source.fixAll.turnlint': 'explicit' } },
  },
  async (editor) => {
    await editor.firstProblem('error');
    assert.equal(await editor.save('request.json'), mended);
  },
);

editorTest(
  'the commands restart, fix and show the log',
  { files: { 'request.json': broken }, settings: { 'turnlint.trace.server': 'messages' } },
  async (editor, home) => {
    await editor.firstProblem('error');
    await editor.runCommand('turnlint: Restart Server');
    const answered = /Starting turnlint.*Starting turnlint.*textDocument\/publishDiagnostics/s;
    await until('the second server', () => answered.test(extensionLog(home)));
    await repeatUntil(
      'the fixes',
      () => editor.runCommand('turnlint: Apply All Safe Fixes'),
      () => editor.find('.tab.dirty').isVisible(),
    );
    assert.equal(await editor.save('request.json'), mended);
    await editor.runCommand('turnlint: Show Log');
    await editor.find('.panel .view-line', /\[info\]/).waitFor();
  },
);

editorTest('an API error is explained and located', { files: { 'request.json': broken } }, async (editor) => {
  await editor.firstProblem('error');
  await editor.press('Control+Home');
  const error = 'messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: toolu_01.';
  await editor.page.evaluate((copied) => navigator.clipboard.writeText(copied), error);
  await editor.runCommand('turnlint: Explain an API Error');
  await editor.find('.quick-input-message', 'Paste the error').waitFor();
  assert.equal(await editor.find('.quick-input-box input').inputValue(), error);
  await editor.press('Enter');
  assert.match(await editor.find('.dialog-message-detail').textContent(), /text-before-result/);
  await editor.cursorAt(11).waitFor();
});

function transcript(...messages) {
  const line = ([uuid, parentUuid, type, content, fields]) =>
    JSON.stringify({ uuid, parentUuid, type, sessionId: 's', message: { role: type, content }, ...fields });
  return messages.map((message) => `${line(message)}\n`).join('');
}

const lost = '../.claude/projects/p/aaaa1111.jsonl';
const tooLong = '../.claude/projects/p/bbbb2222.jsonl';
const conversations = {
  'notes.txt': 'No JSON is open, so the command has to start the extension.',
  [lost]: transcript(['a', null, 'user', 'Fix the $(bug) login'], ['b', 'a', 'assistant', 'Done.'], ['c', 'x', 'user', 'Thanks.']),
  [tooLong]: transcript(
    ['a', null, 'user', 'Read the log'],
    ['b', 'a', 'assistant', [{ type: 'tool_use', id: 'toolu_1', name: 'Read', input: {} }]],
    ['c', 'b', 'user', [{ type: 'tool_result', tool_use_id: 'toolu_1', content: 'x'.repeat(100_000) }]],
    ['d', 'c', 'assistant', 'Prompt is too long', { isApiErrorMessage: true }],
  ),
};

editorTest('conversations are rescued from a pick list', { files: conversations }, async (editor) => {
  const pick = (text) => editor.find('.quick-input-list .monaco-list-row', text).click();
  const answer = async (text, button) => {
    await editor.find('.dialog-message-detail', text).waitFor();
    await editor.find('.dialog-buttons .monaco-button', button).click();
  };
  await editor.runCommand('turnlint: Rescue a Claude Code Conversation');
  await pick(/Fix the \$\(bug\) login.*aaaa1111.*history lost/);
  await answer('2 earlier messages', 'Repair');
  await answer('claude --resume aaaa1111', 'Copy Command');
  assert.equal(editor.saved(`${lost}.1.bak`), conversations[lost]);
  assert.equal(editor.saved(lost), conversations[lost].replace('"x"', '"b"'));
  const copied = () => editor.page.evaluate(() => navigator.clipboard.readText());
  await until('the copied command', async () => (await copied()) === 'claude --resume aaaa1111');

  await editor.runCommand('turnlint: Rescue a Claude Code Conversation');
  await pick('prompt too long');
  await pick('Shorten the 97 kB');
  await editor.find('.quick-input-header .monaco-button', 'OK').click();
  await answer('What the repair does', 'Repair');
  await editor.find('.dialog-message-detail', 'claude --resume bbbb2222').waitFor();
  assert.ok(editor.saved(tooLong).length < 10_000);
});

editorTest(
  'a file too large for extensions gets a notice',
  { files: { 'large.jsonl': `{"role": "user", "content": "${'a'.repeat(1024)}"}\n`.repeat(50 * 1024) } },
  (editor) => editor.findNotification(/large\.jsonl is too large .* "turnlint check FILE"/),
);

editorTest(
  'a server that cannot start says why, with no link from the setting',
  { files: { 'request.json': broken }, settings: { 'turnlint.path': './[gone](command:turnlint.restart)' } },
  async (editor) => {
    const notice = await editor.findNotification(/turnlint cannot start/);
    assert.match(notice, /\[gone\] \(command:turnlint\.restart\) was not found\. Correct or clear the setting/);
  },
);

editorTest(
  'an untrusted folder ignores the path settings',
  {
    files: {
      'request.json': broken,
      'own-server': '#!/bin/sh\ntouch "$0.ran"\n',
      'lax.toml': '[rules]\ntext-before-result = "off"\n',
    },
    settings: { 'turnlint.path': './own-server', 'turnlint.configPath': 'lax.toml' },
    trusted: false,
  },
  async (editor) => {
    assert.match(await editor.firstProblem('error'), /turnlint\s*\(text-before-result\)/);
    assert.ok(!existsSync(path.join(editor.folder, 'own-server.ran')));
  },
);
