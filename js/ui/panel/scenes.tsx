// The Scenes tab: the timeline and the list, both of which lead into the chat.

import { useRef, useState } from 'preact/hooks';
import type { SceneView, Status } from '../../generated/types';
import { t } from '../../host/words';
import { holdingDividers } from '../chat/dividers';
import { jumpTo } from '../chat/jump';
import { figure, rangeOf, rationaleOf, stateLabel } from '../labels';
import { Button, Note } from '../parts/basics';
import { PAGE_SIZE, Pager, Search, usePaging } from '../parts/paging';
import { Timeline } from './timeline';
import { useHeavyView } from './views';

/** More than the two lines that are shown. */
const PREVIEW_LENGTH = 400;

export function ScenesTab({ status, close }: { status: Status; close(): void }) {
  const paging = usePaging();
  const { search, skip } = paging;
  const page = useHeavyView(status, (views) => views.scenePage(search, skip, PAGE_SIZE), search, skip);
  const [left, setLeft] = useState(0);
  const latestJump = useRef(0);
  const tab = useRef<HTMLDivElement>(null);

  function stopJump(): number {
    setLeft(0);
    return ++latestJump.current;
  }
  async function jump(index: number): Promise<void> {
    const mine = stopJump();
    // Closing the panel calls the jump off, since its Stop button goes with it.
    const isWanted = (): boolean => mine === latestJump.current && tab.current !== null;
    const hasArrived = await holdingDividers(() =>
      jumpTo(index, (messages) => {
        if (isWanted()) setLeft(messages);
        return isWanted();
      }),
    );
    if (!isWanted()) return;
    setLeft(0);
    if (hasArrived) close();
  }

  if (!page) return null;
  return (
    <div class="sk-stack" ref={tab}>
      <Timeline status={status} jump={jump} />
      {(page.matches > 0 || search) && <Search paging={paging} label={t`Search names and recaps`} />}
      {page.matches === 0 && <small>{search ? t`Nothing matches.` : t`No scene has ended yet.`}</small>}
      <ul>
        {page.scenes.map((scene) => (
          <SceneItem key={scene.end} scene={scene} jump={jump} />
        ))}
      </ul>
      <Pager paging={paging} total={page.matches} />
      {left > 0 && (
        <div class="sk-sticky">
          <Note text={t`Loading earlier messages: ${figure(left)} to go.`}>
            <Button label={t`Stop`} onClick={stopJump} />
          </Note>
        </div>
      )}
    </div>
  );
}

function SceneItem({ scene, jump }: { scene: SceneView; jump(index: number): void }) {
  const { state, number, name } = scene;
  const isSuggested = state === 'suggested';
  const title = name ? `${number}. ${name}` : t`Scene ${number}`;
  return (
    <li class="sk-item">
      <button
        type="button"
        class="scenekeeper_scene sk-plain"
        onClick={() => jump(isSuggested ? scene.end : scene.start)}
      >
        <span class="sk-line">
          <span class="sk-dot" role="img" data-state={state} title={stateLabel(state)} />
          <b class="sk-grow">{isSuggested ? t`Suggested break` : title}</b>
          <small class="sk-fixed">{rangeOf(scene)}</small>
        </span>
        <small class="sk-preview">
          {state !== 'recapped' && !isSuggested && <i>{stateLabel(state)}. </i>}
          {isSuggested ? rationaleOf(scene) : scene.recap.slice(0, PREVIEW_LENGTH)}
        </small>
      </button>
    </li>
  );
}
