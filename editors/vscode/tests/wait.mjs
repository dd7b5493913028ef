import { setTimeout as sleep } from 'node:timers/promises';

// Only a failing test waits this long.
export const PATIENCE = 180_000;

export async function until(what, condition) {
  const deadline = Date.now() + PATIENCE;
  while (Date.now() < deadline) {
    const value = await condition();
    if (value) return value;
    await sleep(100);
  }
  throw new Error(`timed out waiting for ${what}`);
}

// VS Code drops a keystroke that comes before the feature is ready. Each try waits longer, for a busy computer's sake.
export async function repeatUntil(what, action, condition) {
  let nextTry = 0;
  let pause = 2500;
  let tried = false;
  await until(what, async () => {
    if (tried && (await condition())) return true;
    if (Date.now() >= nextTry) {
      await action();
      tried = true;
      nextTry = Date.now() + pause;
      pause *= 1.5;
    }
    return false;
  });
}
