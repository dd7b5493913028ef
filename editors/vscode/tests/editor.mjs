// What a user does and sees in a VS Code window.
import { readFileSync } from 'node:fs';
import path from 'node:path';

import { repeatUntil, until } from './wait.mjs';

function unlessTimeout(error) {
  if (error.name !== 'TimeoutError') throw error;
}

export class Editor {
  constructor(page, folder) {
    this.page = page;
    this.folder = folder;
  }

  async open(host, file) {
    const payload = JSON.stringify([['openFile', `vscode-remote://${host}${path.join(this.folder, file)}`]]);
    await this.page.goto(`http://${host}/?${new URLSearchParams({ folder: this.folder, payload })}`);
    await this.find('.editor-instance .view-line').waitFor();
  }

  find(selector, hasText) {
    return this.page.locator(selector, { hasText }).filter({ visible: true }).first();
  }

  saved(file) {
    return readFileSync(path.join(this.folder, file), 'utf8');
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async focus() {
    await this.press('Escape', 'Control+1');
  }

  async pressUntilVisible(keys, target) {
    const action = async () => {
      await this.focus();
      await this.press(...keys);
    };
    await repeatUntil(`${target} after ${keys}`, action, () => target.isVisible());
  }

  squiggles(severity) {
    return this.page.locator(`.editor-instance .squiggly-${severity}`);
  }

  waitForSquiggles(severity, count) {
    return until(`${count} ${severity} squiggles`, async () => (await this.squiggles(severity).count()) === count);
  }

  // Moves to the first problem, and returns what the editor says about it.
  async firstProblem(severity) {
    await this.squiggles(severity).first().waitFor({ state: 'attached' });
    const details = this.find('.marker-widget .descriptioncontainer', /\S/);
    await this.pressUntilVisible(['Control+Home', 'F8'], details);
    return details.textContent();
  }

  cursorAt(line, column) {
    return this.find('.statusbar-item', new RegExp(`Ln ${line}, Col ${column ?? '\\d+'}\\b`));
  }

  async runCommand(title) {
    const row = this.find('.quick-input-list .monaco-list-row.focused', title);
    const search = async () => {
      const input = this.find('.quick-input-box input');
      await this.pressUntilVisible(['F1'], input);
      // The palette closes if anything takes the focus, and then the next try opens it again.
      await input.fill(`>${title}`, { timeout: 10_000 }).catch(unlessTimeout);
    };
    await repeatUntil(`the command ${title}`, search, () => row.isVisible());
    await this.press('Enter');
  }

  type(text) {
    return this.page.keyboard.type(text);
  }

  // Accepts the suggestion that comes first for what has been typed. The list is asked for anew until the server is up.
  async accept(label) {
    const row = this.find('.suggest-widget .monaco-list-row.focused .label-name', new RegExp(`^${label}$`));
    const ask = async () => {
      if (await this.find('.suggest-widget.visible').isVisible()) await this.press('Escape');
      await this.press('Control+Space');
      await row.waitFor({ timeout: 3000 }).catch(unlessTimeout);
    };
    await repeatUntil(`the suggestion ${label}`, ask, () => row.isVisible());
    await this.press('Enter');
    await row.waitFor({ state: 'hidden' });
  }

  async save(file) {
    const before = this.saved(file);
    const action = async () => {
      await this.focus();
      await this.press('Control+s');
    };
    let after;
    // A file is empty for a moment while it is written.
    await repeatUntil(`${file} to be saved`, action, () => ![before, ''].includes((after = this.saved(file))));
    return after;
  }

  // A toast fades, so this reads the list that keeps them.
  async findNotification(text) {
    const notice = this.find('.notifications-center .notification-list-item-message', text);
    const openList = async () => {
      if (!(await this.find('.notifications-center').isVisible())) await this.find('#status\\.notifications').click();
    };
    await repeatUntil(`the notification ${text}`, openList, () => notice.isVisible());
    return notice.textContent();
  }
}
