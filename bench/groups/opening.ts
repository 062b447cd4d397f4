// Opening a long chat, in turns with a SillyTavern that has no extension.
import { Tavern } from '../../tests/e2e/support/tavern.js';
import { type Chat, resized } from '../lib/chats.ts';
import { longChat } from '../lib/long-chats.ts';
import { median, ms, printTable, target, times } from '../lib/report.ts';
import { prepare, type Stage } from '../lib/stage.ts';

const MESSAGES = 5000;
const ROUNDS = 9;
/** Longer than SillyTavern puts off a save. */
const SAVE_DELAY_MS = 1200;

/** Until the chat is drawn and Scenekeeper, if it is there, has read all of it. */
function timeOpening(tavern: Tavern, id: string): Promise<number> {
  return tavern.evaluate(async (ctx, id) => {
    const start = performance.now();
    await ctx.openCharacterChat(id);
    if ('Scenekeeper' in globalThis) await Scenekeeper.internals.run('build_prompt');
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
  }, id);
}

async function compare(name: string, taverns: Tavern[], chat: Chat): Promise<string[]> {
  const sides = [];
  for (const tavern of taverns) {
    const long = await tavern.openChat(chat);
    const short = await tavern.openChat(resized(chat, 1));
    sides.push({ tavern, long, short, times: [] as number[], saves: 0 });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const side of sides) {
      await side.tavern.switchTo(side.short);
      side.tavern.saves = 0;
      side.times.push(await timeOpening(side.tavern, side.long.id));
      await side.tavern.page.waitForTimeout(round === 0 ? SAVE_DELAY_MS : 100);
      side.saves += side.tavern.saves;
    }
  }
  const [ours = 0, bare = 0] = sides.map((side) => median(side.times));
  const isMet = ours / bare <= 1.1 && sides[0]?.saves === 0;
  const figures = sides.map((side) => `${ms(median(side.times))}, ${side.saves} saves`);
  return [name, ...figures, times(ours / bare), target('≤ 1.1×, no save', isMet)];
}

export async function opening({ tavern, chat }: Stage): Promise<void> {
  const bare = await Tavern.start();
  try {
    await bare.reset({ extension: false });
    await prepare(tavern);
    printTable(
      `Opening 5,000 messages, the median of ${ROUNDS}`,
      ['', 'Scenekeeper', 'No extension', 'Ratio', 'Target'],
      [
        await compare('Never scanned', [tavern, bare], resized(chat, MESSAGES)),
        await compare('With 200 recapped scenes', [tavern, bare], await longChat(MESSAGES)),
      ],
    );
  } finally {
    await bare.close();
  }
}
