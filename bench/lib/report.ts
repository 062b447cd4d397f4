// Figures, and tables of them in Markdown.
import { type Chat, characters } from './chats.ts';

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number => sum(values) / values.length;
export const median = (values: number[]): number =>
  values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN;

export const figure = (value: number, digits = 0): string =>
  Number.isFinite(value)
    ? value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits })
    : 'none';
export const ms = (value: number): string => `${figure(value, value < 10 ? 1 : 0)} ms`;
export const seconds = (milliseconds: number): string => `${figure(milliseconds / 1000, 2)} s`;
export const times = (ratio: number): string => `${figure(ratio, 2)}×`;
export const kilobytes = (bytes: number): string => `${figure(bytes / 1000, 1)} KB`;

/** The characters of all prompts, against those of the chat. */
export function spending(prompts: string[], chat: Chat) {
  const ratio = sum(prompts.map(({ length }) => length)) / characters(chat);
  return { ratio, calls: prompts.length, text: `${times(ratio)}, ${prompts.length} calls` };
}

export const target = (text: string, isMet: boolean): string => `${text}: ${isMet ? 'met' : 'MISSED'}`;

export const LONGEST_TASK_MS = 50;
export const taskTarget = (longest: number): string => target(`≤ ${LONGEST_TASK_MS} ms`, longest <= LONGEST_TASK_MS);

export function printTable(title: string, header: string[], rows: string[][]): void {
  const widths = header.map((_, column) => Math.max(3, ...[header, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]) => `| ${widths.map((width, column) => (row[column] ?? '').padEnd(width)).join(' | ')} |`;
  const rule = widths.map((width) => '-'.repeat(width));
  console.log(`\n${title}\n\n${[header, rule, ...rows].map(line).join('\n')}`);
}
