import './message.css';
import { type ReactNode, useMemo } from 'react';
import type { JsonObject } from '#client';
import { describeMedia } from '#readable';
import { bestTextIn, type Mark } from '../ui/marks.js';
import { ShowMore } from '../ui/show-more.js';
import { Text } from '../ui/text.js';
import { jsonOf } from './outline.js';
import { Picture } from './picture.js';
import { type ShownPart, showMessage } from './show-message.js';

interface MessageProps {
  readonly message: JsonObject;
  readonly messageId?: string;
  readonly mark?: Mark;
  /** Shows all that is stored, with the ids and signatures that a reader is otherwise spared. */
  readonly asJson?: boolean;
  /** Remarks under the text. */
  readonly children?: ReactNode;
}

export function Message({ message, messageId, mark, asJson, children }: MessageProps): ReactNode {
  const { role, name, parts } = useMemo(() => showMessage(message), [message]);
  const matched = useMemo(
    () =>
      bestTextIn(
        parts.map(({ label = '', text }) => `${label}\n${text}`),
        mark,
      ),
    [parts, mark],
  );
  return (
    <div className="message" data-role={role} data-message={messageId}>
      <span className="role">{role}</span>
      <div className="parts">
        {name && <Label text={name} mark={mark} />}
        {asJson ? (
          <Text text={jsonOf(message, { whole: true })} mark={mark} isCode />
        ) : (
          <ShowMore items={parts} first={20} reveal={matched}>
            {(part, index) => <MessagePart key={index} part={part} mark={mark} />}
          </ShowMore>
        )}
        {children}
      </div>
    </div>
  );
}

function MessagePart({ part, mark }: { part: ShownPart; mark: Mark | undefined }): ReactNode {
  const { look, label, callId, text, media = [] } = part;
  const pictures = media.filter(({ base64, mediaType }) => base64 && mediaType?.startsWith('image/'));
  return (
    <div className="part" data-look={look}>
      {label !== undefined && <Label text={label} mark={mark} callId={callId} />}
      {text !== '' && <Text text={text} mark={mark} isCode={look === 'code' || look === 'error'} />}
      <ShowMore items={pictures} first={4}>
        {(picture, index) => (
          <Picture key={index} base64={picture.base64 ?? ''} label={describeMedia(picture)} />
        )}
      </ShowMore>
    </div>
  );
}

/** The id tells which of several calls a result answers. */
function Label({ text, mark, callId }: { text: string; mark: Mark | undefined; callId?: string }): ReactNode {
  return (
    <div className="part-label">
      <Text text={text} mark={mark} />
      {callId !== undefined && <code className="clip">{callId}</code>}
    </div>
  );
}
