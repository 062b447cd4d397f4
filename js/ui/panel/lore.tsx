// The Lore tab: the entries that we keep in the chat's lorebook.

import { useEffect } from 'preact/hooks';
import { run, view } from '../../core';
import type { LoreChange, LoreEntryView, LoreWish } from '../../generated/types';
import { say, t } from '../../host/words';
import { figure } from '../labels';
import { act } from '../link';
import { Button, Fold, Icon, Note } from '../parts/basics';
import { LoreDiff, showEntry } from '../parts/lore-changes';
import { PAGE_SIZE, Pager, pageOf, Search, usePaging } from '../parts/paging';

export function LoreTab() {
  useEffect(() => void run('refresh_lore'), []);
  const paging = usePaging();
  const page = view((views) => views.lorePage(paging.search, paging.skip, PAGE_SIZE));
  if (!page) return null;
  const { book, problem, entries, matches } = page;
  const emptyText = paging.search
    ? t`Nothing matches.`
    : t`The people, places and things in your story appear here as scenes are recapped.`;
  return (
    <>
      {problem && <Note text={say(problem)} />}
      {(matches > 0 || paging.search) && <Search paging={paging} label={t`Search entries`} />}
      {matches === 0 && <small>{emptyText}</small>}
      <ul>
        {entries.map((entry) => (
          <li key={entry.id} class="scenekeeper_entry sk-item">
            <Fold title={<EntryTitle entry={entry} />}>{() => <EntryDetails entry={entry} book={book} />}</Fold>
          </li>
        ))}
      </ul>
      <Pager paging={paging} total={matches} />
      {book && <small>{t`Lorebook: ${book}`}</small>}
    </>
  );
}

const EntryTitle = ({ entry }: { entry: LoreEntryView }) => (
  <>
    <b class="sk-grow">{entry.name}</b>
    {entry.locked && (
      <span role="img" title={t`Locked`}>
        <Icon name="lock" />
      </span>
    )}
    <small>{`${entry.type} · ${entry.deleted ? t`Deleted` : t`${figure(entry.tokens)} tokens`}`}</small>
  </>
);

function originOf({ scene: end }: LoreChange): string {
  const scene = end !== null && view((views) => views.divider(end));
  return scene ? `${t`Scene ${scene.number}`}${scene.name && `: ${scene.name}`}` : t`From an earlier chat`;
}

function EntryDetails({ entry: { id, uid, locked, deleted }, book }: { entry: LoreEntryView; book: string | null }) {
  const paging = usePaging();
  const changes = view((views) => views.entryChanges(id))?.reverse() ?? [];
  const wish = (wish: LoreWish) => () => act({ set_entry: { entry: id, wish } });
  return (
    <>
      <div class="sk-row">
        {deleted && <Button icon="trash-arrow-up" label={t`Restore entry`} onClick={wish('restore')} />}
        {book !== null && uid !== null && (
          <>
            <Button
              icon={locked ? 'lock-open' : 'lock'}
              label={locked ? t`Unlock entry` : t`Lock entry`}
              title={t`A locked entry is not updated.`}
              onClick={wish(locked ? 'unlock' : 'lock')}
            />
            <Button
              icon="arrow-up-right-from-square"
              label={t`Open in the lorebook`}
              onClick={() => showEntry(book, uid)}
            />
          </>
        )}
      </div>
      {pageOf(changes, paging).map((change) => (
        <LoreDiff key={change.scene} change={change} title={originOf(change)} />
      ))}
      <Pager paging={paging} total={changes.length} />
    </>
  );
}
