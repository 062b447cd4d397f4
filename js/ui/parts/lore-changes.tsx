// What scenes did to lorebook entries, as lines added and removed.

import type { LoreChange } from '../../generated/types';
import { openEntry } from '../../host/lorebook';
import { t, toast } from '../../host/words';
import { act } from '../link';
import { Button } from './basics';

export async function showEntry(book: string, uid: number): Promise<void> {
  if (!(await openEntry(book, uid))) toast('info', t`That entry is no longer in its lorebook.`);
}

export const LoreDiff = ({ change, title }: { change: LoreChange; title: string }) => (
  <div class="sk-diff" data-undone={change.undone}>
    <div class="sk-row">
      <b class="sk-grow">{title}</b>
      <Button
        icon={change.undone ? 'rotate-right' : 'rotate-left'}
        label={change.undone ? t`Redo change` : t`Undo change`}
        onClick={() => act({ undo_lore: { end: change.scene, entry: change.entry, undone: !change.undone } })}
      />
    </div>
    {change.removed.map((line) => (
      <del key={line}>{line}</del>
    ))}
    {change.added.map((line) => (
      <ins key={line}>{line}</ins>
    ))}
  </div>
);
