// The pure functions on `globalThis.Scenekeeper`, timed in the page.
import { figure, ms, printTable } from '../lib/report.ts';
import { prepare, type Stage } from '../lib/stage.ts';

const LENGTHS = [500, 5000, 50_000];

export async function exported({ tavern, chat }: Stage): Promise<void> {
  await prepare(tavern);
  const time = (length: number) =>
    tavern.page.evaluate(
      ([messages, length]) => {
        const indices = Array.from({ length }, (_, index) => index);
        const chat = indices.map((index) => messages[index % messages.length]);
        const reply = '{"breaks":[{"sceneBreakAt":12,"rationale":"The next morning","confidence":0.9}]}';
        const calls = {
          'formatMessagesForRangeDetection, the last 50': () =>
            Scenekeeper.formatMessagesForRangeDetection(chat, length - 50, length - 1, 'both'),
          'formatMessagesForRangeDetection, all': () =>
            Scenekeeper.formatMessagesForRangeDetection(chat, 0, length - 1, 'both'),
          'validateSceneBreakResponse, all': () =>
            Scenekeeper.validateSceneBreakResponse(length - 10, 0, length - 1, indices, 4),
          parseSceneBreakResponse: () => Scenekeeper.parseSceneBreakResponse(reply),
          getEntryStrategy: () => Scenekeeper.getEntryStrategy({ vectorized: true }),
        };
        return Object.entries(calls).map(([name, call]): [string, number] => {
          const start = performance.now();
          let count = 0;
          for (; performance.now() - start < 100; count++) call();
          return [name, (performance.now() - start) / count];
        });
      },
      [chat.messages, length] as const,
    );
  const columns: Map<string, number>[] = [];
  for (const length of LENGTHS) columns.push(new Map(await time(length)));
  // Formatting a whole huge chat has grown the wasm memory, which later groups measure.
  tavern.spoil();
  const brief = (time = 0) => (time < 1 ? `${figure(time * 1000, 1)} µs` : ms(time));
  printTable(
    'One call of a pure function',
    ['', ...LENGTHS.map((length) => `${figure(length)} messages`)],
    [...(columns[0]?.keys() ?? [])].map((name) => [name, ...columns.map((column) => brief(column.get(name)))]),
  );
}
