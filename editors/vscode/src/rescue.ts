import { execFile } from 'node:child_process';
import { env, ProgressLocation, type QuickPickItem, window } from 'vscode';

import type { Binary } from './binary';
import { messageOf, showPlainly, withoutIcons } from './text';

/** An entry of `turnlint rescue --dry-run --json`. */
interface Conversation {
  file: string;
  id: string;
  name: string;
  age: string;
  folder: string | null;
  trouble: string;
  account: string;
  repairable: boolean;
  question: { about: string; choices: string[]; several: boolean } | null;
  resume: string;
}

interface Report {
  checked: number;
  conversations: Conversation[];
}

export async function rescueConversation(binary: Binary): Promise<void> {
  try {
    const progress = { location: ProgressLocation.Notification, title: 'Looking at your Claude Code conversations' };
    const { checked, conversations } = await window.withProgress(progress, () => dryRun(binary, ['--all']));
    if (conversations.length === 0) {
      await showPlainly(`No conversation is stuck or damaged (${String(checked)} checked).`);
      return;
    }
    const picked = await window.showQuickPick(conversations.map(asItem), {
      placeHolder: 'Which conversation do you want to rescue?',
      matchOnDescription: true,
      matchOnDetail: true,
      ignoreFocusOut: true,
    });
    if (picked) {
      await repair(binary, picked.conversation);
    }
  } catch (error) {
    await showPlainly(messageOf(error));
  }
}

function asItem(conversation: Conversation): QuickPickItem & { conversation: Conversation } {
  const { name, age, id, trouble, folder } = conversation;
  return {
    label: withoutIcons(name),
    description: withoutIcons(`${age} · ${id.slice(0, 8)}`),
    detail: withoutIcons(folder ? `${trouble} · ${folder}` : trouble),
    conversation,
  };
}

async function repair(binary: Binary, listed: Conversation): Promise<void> {
  const target = [listed.file, ...(await choose(listed))];
  const conversation = (await dryRun(binary, target)).conversations.at(0);
  if (!conversation?.repairable) {
    await showPlainly(conversation?.account ?? 'The conversation is healthy now.');
    return;
  }
  if (!(await showPlainly(conversation.account, 'Repair'))) {
    return;
  }
  const output = await run(binary, [...target, '--yes']);
  // The account has been shown already.
  if (await showPlainly(output.slice(Math.max(0, output.lastIndexOf('\nRepaired'))).trim(), 'Copy Command')) {
    await env.clipboard.writeText(conversation.resume);
  }
}

async function choose({ question }: Conversation): Promise<string[]> {
  if (!question) {
    return [];
  }
  const items = question.choices.map((choice, index) => ({ label: withoutIcons(choice), number: index + 1 }));
  const options = { placeHolder: question.about, canPickMany: question.several, ignoreFocusOut: true };
  const numbers = [(await window.showQuickPick(items, options)) ?? []].flat().map((item) => item.number);
  return numbers.length > 0 ? ['--choose', numbers.join(',')] : [];
}

async function dryRun(binary: Binary, target: string[]): Promise<Report> {
  return JSON.parse(await run(binary, [...target, '--dry-run', '--json'])) as Report;
}

function run({ command, cwd, remedy }: Binary, options: string[]): Promise<string> {
  return new Promise((succeed, fail) => {
    execFile(command, ['rescue', ...options], { cwd, maxBuffer: Infinity }, (error, stdout, stderr) => {
      // Exit code 1 says that a repair is still needed, and a list stands even if one file could not be read.
      if (!error || error.code === 1 || stdout.startsWith('{')) {
        succeed(stdout);
      } else {
        fail(new Error(stderr.replace(/^turnlint: /gm, '').trim() || `${command} did not run. ${remedy}`));
      }
    });
  });
}
