import type { ReactNode } from 'react';
import { useChatQuery } from '../api/chat.js';
import { readExact } from '../api/exact.js';
import { useSession } from '../api/session.js';
import { Message } from '../messages/message.js';
import { jsonOf } from '../messages/outline.js';
import { useHref, useRoute } from '../navigation/route.js';
import { number } from '../ui/format.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { Badge, Loaded } from '../ui/states.js';
import { Text, Time } from '../ui/text.js';
import { BudgetBar } from './budget-bar.js';
import { PromptBody } from './prompt-body.js';
import { ReceiptList } from './receipt-list.js';
import { Strategies } from './strategies.js';
import { useNextPrompt } from './use-next-prompt.js';

export function PromptsView(): ReactNode {
  const href = useHref();
  const { receipt: receiptId } = useRoute();
  const usual = useNextPrompt({}, receiptId === undefined);
  return (
    <div className="view prompts">
      <nav className="side-list" aria-label="Prompts">
        <ul className="choices">
          <li>
            <a href={href({ view: 'prompts' })} aria-current={receiptId === undefined || undefined}>
              <strong>The next prompt</strong>
              <span className="facts">All four strategies</span>
            </a>
          </li>
        </ul>
        <h2 className="caption">Recorded</h2>
        <ReceiptList none="No prompt has been recorded yet." />
      </nav>
      <div key={receiptId} className="page wide-page" tabIndex={0}>
        {receiptId === undefined ? (
          <Loaded query={usual}>{({ basis }) => <Strategies usual={basis} />}</Loaded>
        ) : (
          <NeedsScope scope="audit" to="read a recorded prompt">
            <RecordedPrompt receiptId={receiptId} />
          </NeedsScope>
        )}
      </div>
    </div>
  );
}

function RecordedPrompt({ receiptId }: { receiptId: string }): ReactNode {
  const href = useHref();
  const { text } = useRoute();
  const { client } = useSession();
  const replay = useChatQuery(['receipt', receiptId], ({ conversationId }, options) =>
    readExact(client, 'getReceipt', { conversationId, receiptId }, options),
  );
  return (
    <Loaded query={replay} label="Replaying the prompt">
      {({ exact, replies, tools, ...prompt }) => {
        const { recordedAt, strategy, format, model, actor, revision } = prompt.receipt;
        return (
          <>
            <div className="row">
              <h2>
                Prompt of <Time at={recordedAt} />
              </h2>
              <Badge tone={exact ? 'good' : 'warn'}>
                {exact ? 'Exact replay' : 'Not exact: some of it was erased'}
              </Badge>
            </div>
            <p className="facts">
              <span>{strategy}</span>
              <span>{format}</span>
              {model !== undefined && <bdi>{model}</bdi>}
              <span>by {actor}</span>
              <a href={href({ view: 'transcript', at: revision })}>at revision {number(revision)}</a>
              <code>{receiptId}</code>
            </p>
            <BudgetBar receipt={prompt.receipt} />
            <PromptBody prompt={prompt} mark={text} />
            {tools !== undefined && (
              <>
                <h3>Tools</h3>
                <Text text={jsonOf(tools)} isCode />
              </>
            )}
            {replies.length > 0 && (
              <>
                <h3>The reply</h3>
                <div className="card messages">
                  {replies.map(({ messageId, message }) => (
                    <Message key={messageId} message={message} />
                  ))}
                </div>
              </>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
