// The Memory tab: the story so far, as the model is told it.

import { view } from '../../core';
import { t } from '../../host/words';
import { confirmed } from '../dom';
import { figure } from '../labels';
import { act, actIn } from '../link';
import { Button, Fold, Verbatim } from '../parts/basics';
import { TextEditor } from '../parts/editor';

async function discard(text: string): Promise<void> {
  if (await confirmed(t`Delete this text for good?`, t`Delete`)) await act({ discard_set_aside: text });
}

export function MemoryTab({ chatKey }: { chatKey: string }) {
  const memory = view((views) => views.memory());
  if (!memory) return null;
  const { text, injected, tokens, budget, tokens_saved, set_aside } = memory;
  const facts = [
    t`About ${figure(tokens)} of ${figure(budget)} tokens.`,
    tokens_saved > 0 && t`Leaving out older scenes saves about ${figure(tokens_saved)} tokens in every prompt.`,
  ];
  return (
    <>
      <TextEditor
        draftKey={`${chatKey}\nrunning`}
        label={t`Running recap`}
        text={text}
        emptyText={t`The story so far appears here once a scene has been recapped. The model reads it in every prompt.`}
        save={(edited) => actIn(chatKey, { edit_running: edited })}
      >
        {memory.can_roll_back && (
          <Button icon="rotate-left" label={t`Roll back`} onClick={() => act('roll_back_running')} />
        )}
        {text && <small class="sk-grow">{facts.filter(Boolean).join(' ')}</small>}
      </TextEditor>
      {injected && <Fold title={t`As the model gets it`}>{() => <Verbatim label="" text={injected} />}</Fold>}
      {set_aside.length > 0 && (
        <Fold title={t`Your text from scenes that are gone (${set_aside.length})`}>
          {() =>
            set_aside.map((kept) => (
              <div key={kept} class="sk-row sk-item">
                <p class="sk-prose sk-grow">{kept}</p>
                <Button icon="trash-can" label={t`Delete`} onClick={() => discard(kept)} />
              </div>
            ))
          }
        </Fold>
      )}
    </>
  );
}
