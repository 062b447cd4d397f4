// How well found scene starts agree with labelled ones.

export interface Tally {
  labelled: number;
  found: number;
  right: number;
}

/** A start is right within one message of a label, and each label vouches for one start at most. */
export function tally(labels: number[], starts: number[]): Tally {
  const ascending = (numbers: number[]) => [...new Set(numbers)].sort((one, other) => one - other);
  const [labelled, found] = [ascending(labels), ascending(starts)];
  const unused = new Set(labelled);
  // Taking the earliest label in reach leaves the most for later starts.
  const right = found.filter((start) => [start - 1, start, start + 1].some((label) => unused.delete(label)));
  return { labelled: labelled.length, found: found.length, right: right.length };
}

export function pooled(tallies: Tally[]): Tally {
  const total = (key: keyof Tally) => tallies.reduce((sum, one) => sum + one[key], 0);
  return { labelled: total('labelled'), found: total('found'), right: total('right') };
}

export const precision = ({ right, found }: Tally): number => (found ? right / found : 1);
export const recall = ({ right, labelled }: Tally): number => (labelled ? right / labelled : 1);
export const f1 = ({ right, found, labelled }: Tally): number =>
  found + labelled ? (2 * right) / (found + labelled) : 1;
